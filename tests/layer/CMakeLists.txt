pkg_check_modules(XCB REQUIRED IMPORTED_TARGET xcb)

add_executable(layer_game game.c window.c)
target_link_libraries(layer_game PRIVATE wt_renderer PkgConfig::XCB)

wtrace_unit_test(test_blocked)
wtrace_pytest(test_library)
if(WTRACE_TRACER)
  wtrace_pytest(test_game privileged)
  # A sanitized layer cannot be loaded into a program that is not.
  wtrace_pytest(test_vkcube privileged unsanitized)
endif()
