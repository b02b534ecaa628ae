foreach(name test_account test_context test_pace test_slowdown test_trend test_walk)
  wtrace_unit_test(${name} wt_analysis)
endforeach()
