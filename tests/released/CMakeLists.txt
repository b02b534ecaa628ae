wtrace_pytest(test_stored)
if(WTRACE_TRACER)
  wtrace_pytest(test_programs privileged)
endif()
