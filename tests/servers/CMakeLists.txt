add_executable(process_loop process_loop.c)

add_executable(servers_test_adapter test_adapter.c)
file(GLOB adapter CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/loader/llama/*.c)
target_sources(servers_test_adapter PRIVATE ${adapter})
target_link_libraries(servers_test_adapter PRIVATE PkgConfig::CMOCKA wt_analysis)
add_test(NAME servers/test_adapter COMMAND servers_test_adapter)

wtrace_pytest(test_llama privileged exclusive)
foreach(name test_requests test_verdicts test_ollama test_current_llama)
  wtrace_pytest(${name} privileged exclusive unsanitized)
endforeach()
