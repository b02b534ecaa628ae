# Each folder here is one BPF object, linked from its .bpf.c files and embedded as FOLDER.skel.h.
find_program(WTRACE_CLANG clang REQUIRED)
find_program(WTRACE_BPFTOOL bpftool PATHS /usr/sbin REQUIRED)

# wtrace_bpf_objects(ARCH HEADERS OUT): compiles every folder for ARCH; OUT lists the objects.
function(wtrace_bpf_objects arch headers out)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/bpf/*/*.bpf.c)
  set(flags -target bpf -mcpu=v3 -O2 -g -ffreestanding -D__TARGET_ARCH_${arch}
    -I${PROJECT_SOURCE_DIR} -isystem ${headers} -ffile-prefix-map=${PROJECT_SOURCE_DIR}=.
    ${WTRACE_WARNINGS})
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${arch})
  foreach(source ${sources})
    string(REGEX MATCH "([^/]+)/([^/]+)\\.bpf\\.c$" _ ${source})
    set(part ${CMAKE_CURRENT_BINARY_DIR}/${arch}/${CMAKE_MATCH_1}-${CMAKE_MATCH_2}.o)
    list(APPEND folders ${CMAKE_MATCH_1})
    list(APPEND parts_${CMAKE_MATCH_1} ${part})
    add_custom_command(OUTPUT ${part} DEPENDS ${source} DEPFILE ${part}.d COMMAND_EXPAND_LISTS
      COMMAND ${WTRACE_CLANG} ${flags} -MD -MF ${part}.d -c ${source} -o ${part})
  endforeach()
  list(REMOVE_DUPLICATES folders)
  foreach(folder ${folders})
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${arch}/${folder}.o)
    add_custom_command(OUTPUT ${object} DEPENDS ${parts_${folder}}
      COMMAND ${WTRACE_BPFTOOL} gen object ${object} ${parts_${folder}})
    list(APPEND objects ${object})
  endforeach()
  set(${out} ${objects} PARENT_SCOPE)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  wtrace_bpf_objects(arm64 ${CMAKE_SYSROOT}/usr/include/aarch64-linux-gnu objects)
else()
  wtrace_bpf_objects(x86 /usr/include/x86_64-linux-gnu objects)
endif()

foreach(object ${objects})
  cmake_path(GET object STEM name)
  add_custom_command(OUTPUT ${name}.skel.h DEPENDS ${object}
    COMMAND ${WTRACE_BPFTOOL} gen skeleton ${object} name ${name}_bpf > ${name}.skel.part
    # clang-tidy cannot see that libbpf frees a skeleton.
    COMMAND sed -e "1i // NOLINTBEGIN" -e "$a // NOLINTEND" ${name}.skel.part > ${name}.skel.h
    VERBATIM)
  list(APPEND skeletons ${name}.skel.h)
endforeach()
add_custom_target(wt_skeleton_files DEPENDS ${skeletons})

add_library(wt_skeletons INTERFACE)
add_dependencies(wt_skeletons wt_skeleton_files)
target_include_directories(wt_skeletons SYSTEM INTERFACE ${CMAKE_CURRENT_BINARY_DIR})
