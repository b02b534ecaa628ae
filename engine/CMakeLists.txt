# All but main(), so that the tests can call it.
add_library(wt_engine STATIC
  adapter.c arena.c attention.c decode.c device.c draft.c engine.c experts.c fault.c file.c
  forward.c gguf.c kernels.c make_model.c model.c noise.c options.c output.c policy.c pool.c
  prompts.c ram.c serve.c slots.c stop.c terminal.c thread.c timing.c tokenize.c top.c vocab.c
  weights.c)
target_link_libraries(wt_engine PUBLIC wtrace::sdk Threads::Threads m ${CMAKE_DL_LIBS})
# -Wpsabi is about passing vectors to functions, and all that take one are inlined.
set_source_files_properties(kernels.c PROPERTIES COMPILE_OPTIONS "-ffp-contract=fast;-Wno-psabi")
set_source_files_properties(attention.c experts.c forward.c
  PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)

add_executable(wtrace-engine main.c)
target_link_libraries(wtrace-engine PRIVATE wt_engine)
install(TARGETS wtrace-engine COMPONENT examples)
install(FILES ${PROJECT_SOURCE_DIR}/docs/man/wtrace-engine.1
  DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT examples)

add_subdirectory(gpu)
