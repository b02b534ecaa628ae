pkg_check_modules(TRACER REQUIRED IMPORTED_TARGET libbpf>=1.1 libdw libelf libxxhash)

# Each file in sources/ lists itself, so a new adapter changes nothing here.
file(GLOB sources CONFIGURE_DEPENDS sources/*.c)
add_executable(wtrace-bpf
  capture.c find.c main.c options.c say.c signals.c ${sources}
  output/entry.c output/file_set.c output/out_file.c output/output.c output/page_cache.c
  output/recorder.c output/trace_file.c
  probes/attached.c probes/binary.c probes/entry_site.c probes/programs.c probes/survey.c
  process/caller.c process/launch.c process/mappings.c process/proc.c process/target.c
  watch/hang.c watch/kernel.c watch/live.c watch/pace.c watch/ring.c watch/samples.c
  watch/stack_table.c watch/streams.c watch/sums.c watch/symbols.c watch/unwind.c)
# libstdc++ is there to demangle names.
target_link_libraries(wtrace-bpf PRIVATE
  wt_account wt_format wt_skeletons PkgConfig::TRACER Threads::Threads stdc++)
install(TARGETS wtrace-bpf COMPONENT tracer)
install(FILES ${PROJECT_SOURCE_DIR}/docs/man/wtrace-bpf.8
  DESTINATION ${CMAKE_INSTALL_MANDIR}/man8 COMPONENT tracer)
