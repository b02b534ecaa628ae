# All but main(), so that the tests can call it.
add_library(wt_engine STATIC engine.c options.c
  base/arena.c base/failure.c base/thread.c
  model/file.c model/gguf.c model/make_model.c model/model.c model/noise.c model/tokenize.c
  model/vocab.c model/weights.c
  compute/attention.c compute/experts.c compute/forward.c compute/kernels.c compute/pool.c
  tiers/adapter.c tiers/device.c tiers/policy.c tiers/ram.c tiers/slots.c tiers/top.c
  serve/decode.c serve/draft.c serve/output.c serve/prompts.c serve/serve.c serve/stop.c
  serve/parallel.c serve/terminal.c serve/timing.c)
target_link_libraries(wt_engine PUBLIC wtrace::sdk Threads::Threads m ${CMAKE_DL_LIBS})
# -Wpsabi is about passing vectors to functions, and all that take one are inlined.
set_source_files_properties(compute/kernels.c
  PROPERTIES COMPILE_OPTIONS "-ffp-contract=fast;-Wno-psabi")
set_source_files_properties(compute/attention.c compute/experts.c compute/forward.c
  PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)

add_executable(wtrace-engine main.c)
target_link_libraries(wtrace-engine PRIVATE wt_engine)
install(TARGETS wtrace-engine COMPONENT examples)
install(FILES ${PROJECT_SOURCE_DIR}/docs/man/wtrace-engine.1
  DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT examples)

add_subdirectory(gpu)
