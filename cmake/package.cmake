# What is installed beside the programs, and the two Debian packages: `wtrace` has the tracer, the
# reader, the SDK and the layer; `wtrace-examples` has the engine and the renderer.
set(completions ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
foreach(program wtrace wtrace-bpf wtrace-engine wtrace-renderer)
  if(program MATCHES "engine|renderer")
    set(component examples)
  else()
    set(component tracer)
  endif()
  if(TARGET ${program})
    install(FILES cmake/completion.bash DESTINATION ${completions} RENAME ${program}
      COMPONENT ${component})
  endif()
endforeach()
install(FILES README.md LICENSE TYPE DOC COMPONENT tracer)
install(DIRECTORY docs TYPE DOC COMPONENT tracer PATTERN man EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The wtrace authors")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_SET_DESTDIR ON) # for the one file under /etc
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_DEBIAN_TRACER_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/cmake/conffiles)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_TRACER_PACKAGE_NAME wtrace)
set(CPACK_DEBIAN_TRACER_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_TRACER_DESCRIPTION "The tracer, the reader, the probe SDK and the Vulkan layer.")
# Named by hand, or the engine's optional GPU modules would make their runtimes required.
set(CPACK_DEBIAN_EXAMPLES_PACKAGE_DEPENDS
  "libc6, libgcc-s1, libpng16-16, libstdc++6, libvulkan1, libxxhash0")
set(CPACK_DEBIAN_EXAMPLES_DESCRIPTION "A decoder and a Vulkan renderer that use the probes.")
include(CPack)
