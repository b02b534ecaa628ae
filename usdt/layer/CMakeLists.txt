# Headers only: the library is loaded into other people's programs, so it needs nothing but libc.
pkg_check_modules(LAYER REQUIRED vulkan libxxhash)

add_library(VkLayer_wtrace MODULE builds.c chain.c entry.c recorder.c waits.c)
set_target_properties(VkLayer_wtrace PROPERTIES C_VISIBILITY_PRESET hidden)
target_compile_definitions(VkLayer_wtrace PRIVATE VK_NO_PROTOTYPES XXH_INLINE_ALL)
target_include_directories(VkLayer_wtrace SYSTEM PRIVATE ${LAYER_INCLUDE_DIRS})
target_link_libraries(VkLayer_wtrace PRIVATE wtrace::sdk Threads::Threads)
# nodelete: the loader closes a layer with each instance, which would take the probes away.
# wrap: see recorder.c.
target_link_options(VkLayer_wtrace PRIVATE LINKER:-z,nodelete LINKER:--wrap=wtrace_sink_open_)

set(manifests ${CMAKE_INSTALL_DATADIR}/vulkan/implicit_layer.d)
configure_file(wtrace.json ${PROJECT_BINARY_DIR}/share/vulkan/implicit_layer.d/wtrace.json COPYONLY)

install(TARGETS VkLayer_wtrace DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT tracer)
install(FILES wtrace.json DESTINATION ${manifests} COMPONENT tracer)
