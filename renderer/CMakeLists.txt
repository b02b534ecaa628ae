pkg_check_modules(VULKAN REQUIRED IMPORTED_TARGET GLOBAL vulkan)
pkg_check_modules(RENDERER REQUIRED IMPORTED_TARGET GLOBAL libpng libxxhash)
# Debian's shared libshaderc lacks symbols, and its static one leaves glslang out.
pkg_check_modules(GLSLANG REQUIRED glslang spirv SPIRV-Tools)
find_library(SHADERC_LIBRARY shaderc_combined REQUIRED)

# shaders/NAME.glsl becomes NAME.inc, the bytes of an array's initialiser.
foreach(name vertex surface ubershader)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/shaders/${name}.glsl)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "${bytes}0\n")
endforeach()

add_library(wt_renderer STATIC
  bindings.c canvas.c combiner.c device.c error.c frame_times.c glsl.c gpu.c options.c pipeline.c
  pipeline_cache.c renderer.c route.c scene.c spirv.c spirv_cache.c target.c uniforms.c warmer.c
  workers.c)
target_include_directories(wt_renderer PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(wt_renderer PUBLIC wtrace::sdk PkgConfig::VULKAN PkgConfig::RENDERER
  ${SHADERC_LIBRARY} ${GLSLANG_LDFLAGS} stdc++ m Threads::Threads)
if(WTRACE_SANITIZE)
  target_sources(wt_renderer INTERFACE keep_drivers.c)
endif()

add_executable(wtrace-renderer main.c)
target_link_libraries(wtrace-renderer PRIVATE wt_renderer)

install(TARGETS wtrace-renderer COMPONENT examples)
install(FILES ${PROJECT_SOURCE_DIR}/docs/man/wtrace-renderer.1
  DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT examples)
