pkg_check_modules(XCB REQUIRED IMPORTED_TARGET xcb)

add_executable(layer_game game.c window.c)
target_link_libraries(layer_game PRIVATE wt_renderer PkgConfig::XCB)

wtrace_unit_test(test_blocked)
wtrace_pytest(test_library)
# A sanitizer's runtime must be loaded first, and a preloaded library would come before it.
add_library(layer_spy MODULE spy.c)
wtrace_pytest(test_dormant unsanitized)
if(WTRACE_TRACER)
  wtrace_pytest(test_game privileged)
  # A sanitized layer cannot be loaded into a program that is not.
  wtrace_pytest(test_vkcube privileged unsanitized)
endif()
