pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_program(WTRACE_PYTEST NAMES pytest-3 pytest REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)

# wtrace_unit_test(NAME LIBRARY...): NAME.c is a cmocka program.
function(wtrace_unit_test name)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME area)
  add_executable(${area}_${name} ${name}.c)
  target_link_libraries(${area}_${name} PRIVATE PkgConfig::CMOCKA ${ARGN})
  add_test(NAME ${area}/${name} COMMAND ${area}_${name})
  set_tests_properties(${area}/${name} PROPERTIES TIMEOUT 120)
endfunction()

# wtrace_pytest(NAME LABEL...): NAME.py runs the programs. The labels:
#   privileged   loads BPF, and so needs root
#   exclusive    judges the scheduler's figures, so it runs alone, and ahead of other programs
#   unsanitized  builds its own programs or measures memory: left out of the sanitizer run
function(wtrace_pytest name)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME area)
  if("exclusive" IN_LIST ARGN)
    set(priority nice -n -20)
  endif()
  add_test(NAME ${area}/${name}
    COMMAND ${priority} ${WTRACE_PYTEST} -q -ra -p no:cacheprovider
      ${CMAKE_CURRENT_SOURCE_DIR}/${name}.py)
  set(environment PYTHONDONTWRITEBYTECODE=1 WTRACE_BUILD=${PROJECT_BINARY_DIR}
    WTRACE_MODELS=${WTRACE_MODELS} WTRACE_SANITIZE=${WTRACE_SANITIZE})
  set_tests_properties(${area}/${name} PROPERTIES
    LABELS "${ARGN}" SKIP_RETURN_CODE 77 TIMEOUT 400 ENVIRONMENT "${environment}")
  if("exclusive" IN_LIST ARGN)
    set_tests_properties(${area}/${name} PROPERTIES RUN_SERIAL ON)
  endif()
endfunction()

# wtrace_fuzz_target(NAME LIBRARY...): NAME.c defines LLVMFuzzerTestOneInput. Every build compiles
# it; one with the fuzzer-no-link sanitizer links it with libFuzzer.
add_custom_target(fuzz_targets)
function(wtrace_fuzz_target name)
  if(WTRACE_SANITIZE MATCHES "fuzzer-no-link")
    add_executable(${name} ${name}.c)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzz_targets ${name})
  else()
    add_library(${name} OBJECT ${name}.c)
  endif()
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

add_subdirectory(analysis)
add_subdirectory(format)
add_subdirectory(sdk)
if(WTRACE_READER)
  add_subdirectory(reader)
  add_subdirectory(released)
endif()
if(WTRACE_TRACER AND WTRACE_READER)
  add_subdirectory(bench)
  add_subdirectory(install)
  add_subdirectory(monitoring)
  add_subdirectory(planted)
  add_subdirectory(tracer)
endif()
if(WTRACE_ENGINE)
  add_subdirectory(engine)
endif()
if(WTRACE_ENGINE AND WTRACE_TRACER AND WTRACE_READER)
  add_subdirectory(servers)
endif()
if(WTRACE_VULKAN)
  add_subdirectory(layer)
  add_subdirectory(renderer)
endif()
if(WTRACE_VULKAN AND WTRACE_TRACER AND WTRACE_READER)
  add_subdirectory(games)
endif()
