#include "renderer/glsl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char vertex_text[] = {
#include "vertex.inc"
};
static const char surface_text[] = {
#include "surface.inc"
};
static const char ubershader_text[] = {
#include "ubershader.inc"
};

#define SPELLING(NAME, glsl) glsl,
static const char *const registers[] = {COMBINER_REGISTERS(SPELLING)};
static const char *const mappings[] = {COMBINER_MAPPINGS(SPELLING)};
static const char *const patterns[] = {COMBINER_PATTERNS(SPELLING)};
static const char *const shapes[] = {COMBINER_SHAPES(SPELLING)};

static char *close_text(FILE *out, char **text)
{
    bool failed = ferror(out);
    if (fclose(out) == 0 && !failed)
        return *text;
    free(*text);
    return NULL;
}

char *glsl_vertex(void)
{
    return strdup(vertex_text);
}

static void put_warp(FILE *out, unsigned number)
{
    struct dice dice = {.stream = number};
    fprintf(out, "vec3 warp%u(vec3 p)\n{\n", number);
    for (int octave = 1; octave <= 2; octave++) {
        double height = dice_between(&dice, 0.05F, 0.2F) / (float)octave;
        double frequency = dice_between(&dice, 3, 6) * (float)octave;
        fprintf(out, "    p += %.3f * sin(%.3f * p.%s + look.y);\n", height, frequency,
                dice_roll(&dice, 2) ? "yzx" : "zxy");
    }
    fputs("    return p;\n}\n", out);
}

char *glsl_library(unsigned functions)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    for (unsigned number = 1; number <= functions; number++)
        put_warp(out, number);
    return close_text(out, &text);
}

static void put_stage(FILE *out, uint32_t word)
{
    fprintf(out, "    %s = combine(", word & COMBINER_TO_R1 ? "r1" : "r0");
    for (int i = 0; i < 4; i++, word >>= COMBINER_INPUT_BITS) {
        uint32_t input = word % (1U << COMBINER_INPUT_BITS);
        fprintf(out, "%s(%s)%s", mappings[input >> COMBINER_REGISTER_BITS],
                registers[input % (1U << COMBINER_REGISTER_BITS)], i < 3 ? ", " : ");\n");
    }
}

static void put_specialised(FILE *out, const struct combiner *state, const char *library)
{
    const struct combiner_controls *controls = &state->controls;
    fputs(library, out);
    fprintf(out, "void main()\n{\n    surface = %s();\n", shapes[controls->shape]);
    if (state->warp)
        fprintf(out, "    surface.point = warp%u(surface.point);\n", state->warp);
    fprintf(out, "    t0 = vec3(%s(surface.point));\n", patterns[controls->patterns[0]]);
    fprintf(out, "    t1 = vec3(%s(1.4 * surface.point));\n", patterns[controls->patterns[1]]);
    for (uint32_t i = 0; i < controls->stage_count; i++)
        put_stage(out, controls->stages[i]);
    fputs("    colour = vec4(r0, 1.0) * surface.cover;\n}\n", out);
}

/* A function that picks one of `names` by its parameter `which`. It has no branches, which a
 * driver takes far longer to compile. */
static void put_choice(FILE *out, const char *signature, const char *const *names, unsigned count,
                       const char *arguments)
{
    fprintf(out, "vec3 %s\n{\n    vec3 pick = vec3(%s%s);\n", signature, names[0], arguments);
    for (unsigned i = 1; i < count; i++)
        fprintf(out, "    pick = mix(pick, vec3(%s%s), bvec3(which == %uu));\n", names[i],
                arguments, i);
    fputs("    return pick;\n}\n", out);
}

static void put_ubershader(FILE *out, uint32_t shape)
{
    fprintf(out, "#define SHAPE %s\n#define REGISTER_BITS %d\n#define INPUT_BITS %d\n",
            shapes[shape], COMBINER_REGISTER_BITS, COMBINER_INPUT_BITS);
    fprintf(out, "#define TO_R1 %uu\n", COMBINER_TO_R1);
    put_choice(out, "read_register(uint which)", registers, COMBINER_N_REGISTERS, "");
    put_choice(out, "apply_mapping(uint which, vec3 x)", mappings, COMBINER_N_MAPPINGS, "(x)");
    put_choice(out, "read_pattern(uint which, vec3 p)", patterns, COMBINER_N_PATTERNS, "(p)");
    fputs(ubershader_text, out);
}

char *glsl_fragment(const struct program *program, const char *library)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    fputs("#version 450\nlayout(binding = 0) uniform Combiner {\n    vec4 constants[4];\n", out);
    if (program->fallback)
        fprintf(out, "    uint stage_count, pattern0, pattern1, shape;\n    uvec4 stages[%d];\n",
                COMBINER_STAGES / 4);
    fprintf(out, "};\n%s", surface_text);
    if (program->fallback)
        put_ubershader(out, program->state.controls.shape);
    else
        put_specialised(out, &program->state, library);
    return close_text(out, &text);
}
