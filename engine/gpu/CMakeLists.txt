# One module for each runtime, from one source. The compilers are called directly, since CMake's
# HIP language does not know Debian's layout.
set(WTRACE_CUDA AUTO CACHE STRING "Build wtrace-engine's CUDA back end: AUTO, ON or OFF")
set(WTRACE_HIP AUTO CACHE STRING "Build wtrace-engine's HIP back end: AUTO, ON or OFF")
set(WTRACE_CUDA_ARCHITECTURES all-major CACHE STRING "all-major, or a list such as 75;86")
set(WTRACE_HIP_ARCHITECTURES "gfx1030;gfx1100" CACHE STRING "Those that hipcc lacks are left out")

function(wtrace_gpu_module name compiler)
  set(module ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/wtrace/engine-${name}.so)
  file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/wtrace)
  add_custom_command(OUTPUT ${module}
    COMMAND ${compiler} ${ARGN} -O2 -shared -I${PROJECT_SOURCE_DIR}
      "-DWTRACE_VERSION=\"${PROJECT_VERSION}\"" ${CMAKE_CURRENT_SOURCE_DIR}/experts.cu -o ${module}
    DEPENDS experts.cu backend.h runtime.h ../compute/blocks.h ../compute/lanes.h
      ../model/weights.h
    VERBATIM)
  add_custom_target(engine_${name} ALL DEPENDS ${module})
  install(FILES ${module} DESTINATION ${CMAKE_INSTALL_LIBDIR}/wtrace COMPONENT examples)
  message(STATUS "wtrace-engine: building the ${name} back end")
endfunction()

function(wtrace_gpu_missing option what)
  if(NOT ${option} STREQUAL "AUTO")
    message(FATAL_ERROR "${option} is ${${option}}, but there is no ${what}")
  endif()
  message(STATUS "wtrace-engine: no ${what}, so that back end is left out")
endfunction()

if(WTRACE_CUDA)
  find_program(WTRACE_NVCC nvcc HINTS ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
  if(WTRACE_NVCC)
    list(TRANSFORM WTRACE_CUDA_ARCHITECTURES
      REPLACE "(.+)" "-gencode=arch=compute_\\1,code=[sm_\\1,compute_\\1]" OUTPUT_VARIABLE targets)
    if(WTRACE_CUDA_ARCHITECTURES STREQUAL "all-major")
      set(targets -arch=all-major -Wno-deprecated-gpu-targets)
    endif()
    wtrace_gpu_module(cuda ${WTRACE_NVCC} ${targets} -Xcompiler=-fPIC,-Wall,-Wextra
      -Werror=$<IF:$<BOOL:${WTRACE_WERROR}>,all-warnings,cross-execution-space-call>)
  else()
    wtrace_gpu_missing(WTRACE_CUDA nvcc)
  endif()
endif()

if(WTRACE_HIP)
  find_program(WTRACE_HIPCC hipcc HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES bin)
  # Where it finds CUDA, hipcc may otherwise take itself for a wrapper of nvcc.
  set(hipcc ${CMAKE_COMMAND} -E env HIP_PLATFORM=amd ${WTRACE_HIPCC})
  set(probe ${CMAKE_CURRENT_BINARY_DIR}/probe.hip)
  file(WRITE ${probe} "#include <hip/hip_version.h>\n")
  set(targets "")
  foreach(architecture IN LISTS WTRACE_HIP_ARCHITECTURES)
    if(WTRACE_HIPCC AND NOT WTRACE_HIPCC_HAS_${architecture})
      execute_process(COMMAND ${hipcc} --offload-arch=${architecture} -E ${probe}
        RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
      string(COMPARE EQUAL "${failed}" 0 works)
      set(WTRACE_HIPCC_HAS_${architecture} ${works} CACHE INTERNAL "")
    endif()
    if(WTRACE_HIPCC_HAS_${architecture})
      list(APPEND targets --offload-arch=${architecture})
    endif()
  endforeach()
  if(targets)
    wtrace_gpu_module(hip "${hipcc}" ${targets} -fPIC ${WTRACE_WARNINGS})
  else()
    wtrace_gpu_missing(WTRACE_HIP "hipcc that builds any of ${WTRACE_HIP_ARCHITECTURES}")
  endif()
endif()
