wtrace_unit_test(test_arithmetic wt_reader)
wtrace_unit_test(test_stages wt_analysis)

foreach(name IN ITEMS test_windows test_rows test_files test_why test_diff test_timeline
    test_report_files test_properties)
  wtrace_pytest(${name})
endforeach()
wtrace_pytest(test_limits unsanitized)
wtrace_pytest(test_size unsanitized)
wtrace_pytest(test_report unsanitized)
if(WTRACE_TRACER AND WTRACE_ENGINE)
  wtrace_pytest(test_real_captures privileged exclusive unsanitized)
endif()

add_library(reader_fuzz_commands STATIC every_command.c)
target_link_libraries(reader_fuzz_commands PUBLIC wt_reader)
wtrace_fuzz_target(fuzz_trace reader_fuzz_commands)
wtrace_fuzz_target(fuzz_ctx reader_fuzz_commands)
wtrace_fuzz_target(fuzz_times wt_reader)
