pkg_check_modules(READER_LIBS REQUIRED IMPORTED_TARGET json-c zlib)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/(main|options)\\.c$")
add_library(wt_reader STATIC ${sources})
target_link_libraries(wt_reader PUBLIC wt_analysis PkgConfig::READER_LIBS)

include(report/page.cmake)

add_executable(wtrace main.c options.c)
target_link_libraries(wtrace PRIVATE wt_reader)

install(TARGETS wtrace COMPONENT tracer)
install(FILES ${PROJECT_SOURCE_DIR}/docs/man/wtrace.1
  DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT tracer)
