if(WTRACE_ENGINE AND WTRACE_VULKAN)
  wtrace_pytest(test_package privileged unsanitized)
  wtrace_pytest(test_clone privileged unsanitized)
endif()
