# Static, so that a program carries only the probes that it uses and needs nothing at run time.
add_library(wtrace_sdk STATIC frame.c loop.c probe.c sink.c $<TARGET_OBJECTS:wt_format>)
add_library(wtrace::sdk ALIAS wtrace_sdk)
set_target_properties(wtrace_sdk PROPERTIES
  OUTPUT_NAME wtrace EXPORT_NAME sdk POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(wtrace_sdk PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/format>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
