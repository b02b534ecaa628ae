#include "renderer/combiner.h"

#include <xxhash.h>

static uint32_t mapped(uint32_t source, enum combiner_mapping mapping)
{
    return source | (uint32_t)mapping << COMBINER_REGISTER_BITS;
}

static uint32_t stage(uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    return a | b << COMBINER_INPUT_BITS | c << 2 * COMBINER_INPUT_BITS |
           d << 3 * COMBINER_INPUT_BITS;
}

static uint32_t blend(uint32_t from, uint32_t to, uint32_t by)
{
    return stage(from, mapped(by, COMBINER_INVERTED), to, by);
}

/* Random words would give mud, so the stages are idioms that games use, with random operands. */
static void add_effect(struct combiner_controls *controls, struct dice *dice)
{
    uint32_t one = mapped(COMBINER_ZERO, COMBINER_INVERTED);
    uint32_t texture = COMBINER_T0 + dice_roll(dice, 2);
    uint32_t colour = COMBINER_C0 + dice_roll(dice, 3);
    uint32_t mask = mapped(texture, dice_roll(dice, 2) ? COMBINER_EXPANDED : COMBINER_INVERTED);
    uint32_t *next = &controls->stages[controls->stage_count];

    *next++ = stage(mask, COMBINER_T1, COMBINER_ZERO, COMBINER_ZERO) | COMBINER_TO_R1;
    switch (dice_roll(dice, 3)) {
    case 0: /* a decal */
        *next = blend(COMBINER_R0, colour, COMBINER_R1);
        break;
    case 1: /* an emissive layer */
        *next = stage(COMBINER_R0, one, colour, COMBINER_R1);
        break;
    default: /* a detail map */
        *next = stage(COMBINER_R0, mapped(texture, COMBINER_SOFTENED), COMBINER_C2, COMBINER_R1);
    }
    controls->stage_count += 2;
}

struct combiner combiner_random(struct dice *dice, enum combiner_shape shape)
{
    struct combiner_controls controls = {.shape = shape, .stage_count = 1};
    for (int i = 0; i < 2; i++)
        controls.patterns[i] =
            shape == COMBINER_ORB ? dice_roll(dice, COMBINER_N_PATTERNS) : COMBINER_CLOUDS;
    controls.stages[0] = blend(COMBINER_C0, COMBINER_C1, COMBINER_T0);
    for (uint32_t effects = 2 + dice_roll(dice, 2); effects; effects--)
        add_effect(&controls, dice);
    controls.stages[controls.stage_count++] =
        stage(COMBINER_R0, COMBINER_V0, COMBINER_C3, COMBINER_V1);
    return (struct combiner){.controls = controls};
}

static struct program keyed(const struct combiner *state, bool fallback)
{
    uint64_t shader_key = XXH3_64bits_withSeed(state, sizeof *state, fallback);
    /* The shape also picks the pipeline's blend state. */
    uint64_t pipeline_key =
        XXH3_64bits_withSeed(&shader_key, sizeof shader_key, state->controls.shape);
    return (struct program){*state, fallback, shader_key, pipeline_key};
}

struct program program_specialised(const struct combiner *state)
{
    return keyed(state, false);
}

struct program program_fallback(enum combiner_shape shape)
{
    return keyed(&(struct combiner){.controls.shape = shape}, true);
}
