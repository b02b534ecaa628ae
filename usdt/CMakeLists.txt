# Static, so that a program carries only the probes that it uses and needs nothing at run time.
add_library(wtrace_sdk STATIC frame.c loop.c probe.c sink.c $<TARGET_OBJECTS:wt_format>)
add_library(wtrace::sdk ALIAS wtrace_sdk)
set_target_properties(wtrace_sdk PROPERTIES
  OUTPUT_NAME wtrace EXPORT_NAME sdk POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(wtrace_sdk PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/format>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

include(CMakePackageConfigHelpers)
# A program written against one release works with every later one.
write_basic_package_version_file(wtraceConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
configure_file(wtrace.pc.in wtrace.pc @ONLY)
install(TARGETS wtrace_sdk EXPORT wtrace COMPONENT tracer)
install(FILES wtrace.h ${PROJECT_SOURCE_DIR}/format/wtrace_abi.h TYPE INCLUDE COMPONENT tracer)
install(EXPORT wtrace FILE wtraceConfig.cmake NAMESPACE wtrace::
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/wtrace COMPONENT tracer)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/wtraceConfigVersion.cmake
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/wtrace COMPONENT tracer)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/wtrace.pc
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT tracer)
