pkg_check_modules(LTTNG IMPORTED_TARGET lttng-ust)
if(LTTNG_FOUND AND NOT WTRACE_SANITIZE)
  add_executable(bench_workload workload.c lttng_events.c)
  target_link_libraries(bench_workload PRIVATE wtrace::sdk PkgConfig::LTTNG Threads::Threads
    ${CMAKE_DL_LIBS})
endif()
add_executable(bench_hooks hooks.c)
target_link_libraries(bench_hooks PRIVATE bpf)
