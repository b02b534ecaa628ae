# What the tracer's live view shares with the reader.
add_library(wt_account STATIC account.c text.c)
target_link_libraries(wt_account PUBLIC m)

if(NOT WTRACE_READER)
  return()
endif()

pkg_check_modules(READER_LIBS REQUIRED IMPORTED_TARGET json-c libxxhash zlib)

add_library(wt_reader STATIC
  commands.c study.c
  base/map.c base/message.c base/quantile.c base/series.c base/top.c base/vec.c
  diff/bootstrap.c diff/diff.c diff/frames.c diff/pair.c diff/windows.c
  frames/csv.c frames/digest.c frames/event.c frames/jobs.c frames/stats.c frames/summary.c
  input/context.c input/cursor.c input/record.c input/row.c input/rows.c input/scene.c
  input/source.c input/trace.c
  output/file.c output/json.c output/number.c output/percentiles.c output/say.c output/stack.c
  report/report.c
  timeline/frames.c timeline/timeline.c timeline/windows.c timeline/writer.c
  why/blame.c why/division.c why/evidence.c why/hot.c why/print.c why/slow.c why/stacks.c
  why/verdict.c why/why.c
  windows/fields.c windows/stats.c windows/summary.c)
target_link_libraries(wt_reader PUBLIC wt_account PkgConfig::READER_LIBS)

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
