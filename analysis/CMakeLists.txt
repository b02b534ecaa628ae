pkg_check_modules(ANALYSIS_LIBS REQUIRED IMPORTED_TARGET glib-2.0 libxxhash)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(wt_analysis STATIC ${sources})
target_link_libraries(wt_analysis PUBLIC wt_ctx PkgConfig::ANALYSIS_LIBS m)
