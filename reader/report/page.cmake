# Joins the report's libraries and its own files into the three that page.c embeds.

# page_library(NAME VERSION FILE DEBIAN_PACKAGE): finds the folder of a script in Debian's package,
# or else under node_modules, checks its version, and installs its licence.
function(page_library name version file package)
  set(places /usr/share/javascript /usr/share/nodejs ${PROJECT_SOURCE_DIR}/node_modules)
  find_path(WTRACE_${name} dist/${file} HINTS ${places} PATH_SUFFIXES ${name} NO_DEFAULT_PATH
    DOC "The folder of the ${name} library")
  if(WTRACE_${name})
    file(STRINGS ${WTRACE_${name}}/dist/${file} banner LIMIT_COUNT 1 LIMIT_INPUT 200)
  endif()
  if(NOT banner MATCHES "v${version}\\.")
    unset(WTRACE_${name} CACHE)
    message(FATAL_ERROR "The report needs ${name} ${version}. Install ${package}, or run "
      "`npm install --no-save dygraphs@2.2.1 d3-hierarchy@1.1.8` in ${PROJECT_SOURCE_DIR}.")
  endif()
  find_file(WTRACE_${name}_LICENCE NAMES LICENSE LICENSE.txt copyright
    HINTS ${WTRACE_${name}} /usr/share/doc/${package} NO_DEFAULT_PATH REQUIRED)
  install(FILES ${WTRACE_${name}_LICENCE} DESTINATION ${CMAKE_INSTALL_DOCDIR}/licences
    RENAME ${name} COMPONENT tracer)
endfunction()

page_library(dygraphs 2.2 dygraph.min.js libjs-dygraphs)
page_library(d3-hierarchy 1.1 d3-hierarchy.min.js node-d3-hierarchy)

set(own ${CMAKE_CURRENT_LIST_DIR}/page)
set(joined ${CMAKE_CURRENT_BINARY_DIR}/page)

# join(OUTPUT FILE...). A browser's tools would ask for a source map that a library names.
function(join output)
  add_custom_command(OUTPUT ${joined}/${output} DEPENDS ${ARGN} VERBATIM
    COMMAND sed "/^..# sourceMappingURL=/d" ${ARGN} > ${joined}/${output})
  target_sources(wt_reader PRIVATE ${joined}/${output})
  set_property(SOURCE report/page.c APPEND PROPERTY OBJECT_DEPENDS ${joined}/${output})
endfunction()

set(scripts dom.js paint.js view.js plot.js columns.js time_charts.js requests.js lanes.js span.js
  flame.js evidence.js run.js comparison.js folder.js page.js)
list(TRANSFORM scripts PREPEND ${own}/)
file(MAKE_DIRECTORY ${joined})
join(page.html ${own}/page.html)
join(page.css ${WTRACE_dygraphs}/dist/dygraph.min.css ${own}/page.css)
join(page.js ${WTRACE_dygraphs}/dist/dygraph.min.js
  ${WTRACE_d3-hierarchy}/dist/d3-hierarchy.min.js ${scripts})
set_property(SOURCE report/page.c PROPERTY INCLUDE_DIRECTORIES ${joined})
