pkg_check_modules(TRACER REQUIRED IMPORTED_TARGET
  json-c libbpf>=1.1 libdw libelf libmicrohttpd libseccomp zlib)
find_library(WTRACE_DEMANGLER iberty REQUIRED)
find_library(WTRACE_DISASSEMBLER Zydis REQUIRED)

# Each file in sources/ lists itself, so a new adapter changes nothing here.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(wtrace-bpf ${sources})
target_link_libraries(wtrace-bpf PRIVATE wt_analysis wt_format wt_skeletons PkgConfig::TRACER
  ${WTRACE_DEMANGLER} ${WTRACE_DISASSEMBLER} Threads::Threads)
install(TARGETS wtrace-bpf COMPONENT tracer)
install(FILES ${PROJECT_SOURCE_DIR}/docs/man/wtrace-bpf.8
  DESTINATION ${CMAKE_INSTALL_MANDIR}/man8 COMPONENT tracer)
