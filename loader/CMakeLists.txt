pkg_check_modules(TRACER REQUIRED IMPORTED_TARGET
  json-c libbpf>=1.1 libdw libelf liblzma libmicrohttpd libseccomp zlib)
find_library(WTRACE_DEMANGLER iberty REQUIRED)
find_library(WTRACE_DISASSEMBLER Zydis REQUIRED)

# Each file in sources/ lists itself, so a new adapter changes nothing here.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
# What parses a target's files is a library, which the fuzz targets use too.
set(parsers probes/binary.c probes/code.c probes/entry_site.c probes/go.c probes/names.c
  process/mappings.c stacks/debug_file.c stacks/elf_limits.c stacks/module.c stacks/pe.c
  stacks/spin.c stacks/view.c)
list(TRANSFORM parsers PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
list(REMOVE_ITEM sources ${parsers})
add_library(wt_binaries STATIC ${parsers})
target_link_libraries(wt_binaries PUBLIC wt_analysis PkgConfig::TRACER ${WTRACE_DEMANGLER}
  ${WTRACE_DISASSEMBLER})

add_executable(wtrace-bpf ${sources})
target_link_libraries(wtrace-bpf PRIVATE wt_binaries wt_format wt_skeletons Threads::Threads)
install(TARGETS wtrace-bpf COMPONENT tracer)
install(FILES ${PROJECT_SOURCE_DIR}/docs/man/wtrace-bpf.8
  DESTINATION ${CMAKE_INSTALL_MANDIR}/man8 COMPONENT tracer)
