/* Compiles GLSL to SPIR-V with shaderc. Threads may share one compiler. */
#ifndef RENDERER_SPIRV_H
#define RENDERER_SPIRV_H

#include <shaderc/shaderc.h>
#include <stdbool.h>
#include <wtrace.h>

/* Whoever holds one frees `words`, which is NULL after a failure. */
struct spirv {
    uint32_t *words;
    size_t bytes;
};

struct spirv spirv_compile(shaderc_compiler_t compiler, enum wtrace_stage stage, const char *glsl);
struct spirv spirv_copy(const void *words, size_t bytes);

#endif
