pkg_check_modules(READER_LIBS REQUIRED IMPORTED_TARGET json-c zlib)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/(main|options)\\.c$")
add_library(wt_reader STATIC ${sources})
target_link_libraries(wt_reader PUBLIC wt_analysis PkgConfig::READER_LIBS)

# report.c embeds the page's files with .incbin.
set(page page.html page.css dom.js charts.js run.js page.js)
list(TRANSFORM page PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/report/)
set_source_files_properties(report/report.c PROPERTIES
  OBJECT_DEPENDS "${page}" INCLUDE_DIRECTORIES ${CMAKE_CURRENT_SOURCE_DIR}/report)

add_executable(wtrace main.c options.c)
target_link_libraries(wtrace PRIVATE wt_reader)

install(TARGETS wtrace COMPONENT tracer)
install(FILES ${PROJECT_SOURCE_DIR}/docs/man/wtrace.1
  DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT tracer)
