foreach(name planted_frames planted_windows)
  add_executable(${name} main.c plant.c waits.c cpu.c memory.c healthy.c)
  target_link_libraries(${name} PRIVATE wtrace::sdk Threads::Threads)
endforeach()
target_compile_definitions(planted_frames PRIVATE FRAMES)

wtrace_pytest(test_planted privileged exclusive unsanitized)
