# The example, built as its own project would be, so that the header is checked as C++.
enable_language(CXX)
add_executable(decode_loop ${PROJECT_SOURCE_DIR}/examples/decode_loop/decode_loop.cpp)
target_link_libraries(decode_loop PRIVATE wtrace::sdk)

if(WTRACE_TRACER AND WTRACE_READER)
  wtrace_pytest(test_sdk)
endif()
