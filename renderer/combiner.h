/* Register combiners: the fixed-function pixel state that a console game sets, and that an
 * emulator must turn into shaders. Each stage computes A * B + C * D into r0 or r1. */
#ifndef RENDERER_COMBINER_H
#define RENDERER_COMBINER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "renderer/dice.h"

#define COMBINER_STAGES 8

/* Each list gives a name and its GLSL, for both the specialised shaders and the ubershaders. */
#define COMBINER_REGISTERS(X) \
    X(ZERO, "vec3(0.0)")      \
    X(C0, "constants[0].rgb") \
    X(C1, "constants[1].rgb") \
    X(C2, "constants[2].rgb") \
    X(C3, "constants[3].rgb") \
    X(V0, "surface.diffuse")  \
    X(V1, "surface.gloss")    \
    X(T0, "t0")               \
    X(T1, "t1")               \
    X(R0, "r0")               \
    X(R1, "r1")

#define COMBINER_MAPPINGS(X) \
    X(PLAIN, "plain") X(INVERTED, "inverted") X(EXPANDED, "expanded") X(SOFTENED, "softened")

#define COMBINER_PATTERNS(X) \
    X(BANDS, "bands") X(MARBLE, "marble") X(SPOTS, "spots") X(SWIRL, "swirl") X(CLOUDS, "clouds")

#define COMBINER_SHAPES(X) X(SKY, "sky") X(HALO, "halo") X(ORB, "orb")

#define COMBINER_ENUM(NAME, glsl) COMBINER_##NAME,

enum combiner_register {
    COMBINER_REGISTERS(COMBINER_ENUM) COMBINER_N_REGISTERS
};

enum combiner_mapping {
    COMBINER_MAPPINGS(COMBINER_ENUM) COMBINER_N_MAPPINGS
};

enum combiner_pattern {
    COMBINER_PATTERNS(COMBINER_ENUM) COMBINER_N_PATTERNS
};

enum combiner_shape {
    COMBINER_SHAPES(COMBINER_ENUM) COMBINER_N_SHAPES
};

/* A stage is one word: four inputs, A lowest, each a register and then a mapping; above them
 * one bit that sends the result to r1. */
#define COMBINER_REGISTER_BITS 4
#define COMBINER_INPUT_BITS 6
#define COMBINER_TO_R1 (1U << 4 * COMBINER_INPUT_BITS)

/* What an ubershader reads from its uniforms, in std140 layout. */
struct combiner_controls {
    uint32_t stage_count, patterns[2], shape;
    uint32_t stages[COMBINER_STAGES];
};

struct combiner {
    struct combiner_controls controls;
    uint32_t warp; /* a function of the shader library, from 1; no ubershader has those */
};

/* Both routes read the constants from uniforms, so changing them needs no new shader. */
struct combiner_constants {
    float colours[4][4];
};

/* One way to draw a state: its own shader, or the ubershader of its shape. */
struct program {
    struct combiner state;
    bool fallback;
    uint64_t shader_key, pipeline_key;
};

struct combiner combiner_random(struct dice *dice, enum combiner_shape shape);
struct program program_specialised(const struct combiner *state);
struct program program_fallback(enum combiner_shape shape);

#endif
