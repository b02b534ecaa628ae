#include "renderer/spirv.h"

#include <stdlib.h>
#include <string.h>

#include "renderer/error.h"

struct spirv spirv_copy(const void *words, size_t bytes)
{
    struct spirv copy = {malloc(bytes), bytes};
    if (copy.words)
        memcpy(copy.words, words, bytes);
    else
        complain("out of memory for a shader");
    return copy;
}

struct spirv spirv_compile(shaderc_compiler_t compiler, enum wtrace_stage stage, const char *glsl)
{
    shaderc_shader_kind kind =
        stage == WTRACE_VERTEX ? shaderc_vertex_shader : shaderc_fragment_shader;
    shaderc_compilation_result_t result =
        shaderc_compile_into_spv(compiler, glsl, strlen(glsl), kind, "generated", "main", NULL);
    struct spirv code = {0};
    if (result &&
        shaderc_result_get_compilation_status(result) == shaderc_compilation_status_success)
        code = spirv_copy(shaderc_result_get_bytes(result), shaderc_result_get_length(result));
    else
        complain("cannot compile a shader: %s",
                 result ? shaderc_result_get_error_message(result) : "out of memory");
    shaderc_result_release(result);
    return code;
}
