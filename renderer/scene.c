#include "renderer/scene.h"

#include <math.h>
#include <stdlib.h>

#include "renderer/error.h"

/* The first materials have one draw each; the rings follow, from the inside out. */
enum {
    SKY,
    HALO,
    PLANET,
    FIRST_RING
};

#define TURN 6.2831853F
#define ELEVATION 0.3F /* the camera's, over the rings' plane */
#define ROLL 0.22F
#define DISTANCE 8.0F    /* in radii of the planet */
#define ZOOM 0.6F        /* the planet's radius, where the picture's height is 2 */
#define RETURN_EVERY 4   /* every fourth change brings back a retired state */
#define SAME_COLOUR 3    /* marbles in a row that share their constants */
#define LOOP_FRAMES 6000 /* the animation repeats, so that floats never lose precision */

struct marble {
    unsigned ring;
    float angle, orbit, size, phase;
    struct combiner_constants constants;
};

static const struct combiner_constants fixed_constants[FIRST_RING] = {
    [SKY] = {{{.05F, .07F, .3F}, {.5F, .13F, .5F}, {.05F, .35F, .55F}, {.9F, .93F, 1}}},
    [HALO] = {{{1, .35F, .3F}, {1, .5F, .3F}, {.9F, .3F, .5F}, {1, .75F, .55F}}},
    [PLANET] = {{{.72F, .2F, .16F}, {1, .8F, .5F}, {.95F, .45F, .2F}, {1, .85F, .8F}}},
};

static void set_colour(float *colour, float hue, float grey, float strength)
{
    for (int i = 0; i < 3; i++)
        colour[i] = grey + strength * cosf(TURN * (hue - (float)i / 3));
}

static struct combiner_constants palette(float hue)
{
    struct combiner_constants constants = {.colours[3] = {1, 1, 1}};
    set_colour(constants.colours[0], hue - 0.04F, 0.34F, 0.34F);
    set_colour(constants.colours[1], hue + 0.03F, 0.72F, 0.3F);
    set_colour(constants.colours[2], hue + 0.08F, 0.5F, 0.42F);
    return constants;
}

static void scatter_marbles(struct scene *scene, unsigned count)
{
    struct dice dice = {.seed = scene->options->seed, .stream = 1};
    unsigned per_ring = (count + SCENE_RINGS - 1) / SCENE_RINGS;
    float room = fminf(0.085F, 4.4F / (float)per_ring);
    for (unsigned i = 0; i < count; i++) {
        struct marble *marble = &scene->marbles[i];
        unsigned nth = i % per_ring;
        marble->ring = i / per_ring;
        float ring = (float)marble->ring, bulk = dice_between(&dice, 0, 1);
        marble->angle = TURN * ((float)nth + dice_between(&dice, 0, 0.3F)) / (float)per_ring + ring;
        marble->orbit = 1.45F + 0.25F * ring + dice_between(&dice, -0.03F, 0.03F);
        marble->size = room * (0.55F + 0.04F * ring + 0.8F * bulk * bulk * bulk);
        marble->phase = dice_between(&dice, 0, TURN);
        marble->constants = nth % SAME_COLOUR
                                ? marble[-1].constants
                                : palette(0.13F - 0.095F * ring + dice_between(&dice, 0, 0.05F));
    }
}

bool scene_open(struct scene *scene, const struct options *options)
{
    *scene = (struct scene){.options = options, .dice.seed = options->seed};
    scene->marbles = calloc(options->draws, sizeof *scene->marbles);
    scene->draws = calloc(options->draws, sizeof *scene->draws);
    if (!scene->marbles || !scene->draws)
        return FAIL("out of memory for the scene; try fewer --draws");
    scene->materials[SKY] = combiner_random(&scene->dice, COMBINER_SKY);
    scene->materials[HALO] = combiner_random(&scene->dice, COMBINER_HALO);
    for (int i = PLANET; i < SCENE_MATERIALS; i++)
        scene->materials[i] = combiner_random(&scene->dice, COMBINER_ORB);
    scene->materials[PLANET].controls.patterns[0] = COMBINER_BANDS;
    if (options->draws > FIRST_RING)
        scatter_marbles(scene, (unsigned)options->draws - FIRST_RING);
    return true;
}

void scene_close(struct scene *scene)
{
    free(scene->marbles);
    free(scene->draws);
}

static struct combiner new_state(struct scene *scene)
{
    const struct options *options = scene->options;
    struct combiner state = combiner_random(&scene->dice, COMBINER_ORB);
    if (options->custom_every && ++scene->new_states % options->custom_every == 0)
        state.warp = 1 + dice_roll(&scene->dice, (uint32_t)options->library);
    return state;
}

static void change_a_ring(struct scene *scene)
{
    uint64_t change = scene->changes++;
    struct combiner *material = &scene->materials[FIRST_RING + change % SCENE_RINGS];
    struct combiner *oldest = &scene->retired[change % SCENE_MEMORY];
    bool returns = change >= SCENE_MEMORY && change % RETURN_EVERY == 0;
    struct combiner next = returns ? *oldest : new_state(scene);
    *oldest = *material;
    *material = next;
}

/* Projects a ball at (x, z) in the rings' plane, with z towards the camera. */
static struct placement place(const struct options *options, float x, float z, float size)
{
    float scale = ZOOM * DISTANCE / (DISTANCE - z * cosf(ELEVATION));
    float across = x * scale, up = -z * sinf(ELEVATION) * scale, radius = size * scale;
    float aspect = (float)options->height / (float)options->width;
    return (struct placement){
        .centre = {(across * cosf(ROLL) - up * sinf(ROLL)) * aspect,
                   across * sinf(ROLL) + up * cosf(ROLL) + 0.16F},
        .radius = {radius * aspect, radius},
        .pixel = 2.5F / (radius * (float)options->height),
        .light = 0.9F + 0.09F * fminf(z, 1.5F),
    };
}

static struct draw fixed_draw(const struct scene *scene, unsigned material, float time)
{
    struct draw draw = {&scene->materials[material], fixed_constants[material],
                        place(scene->options, 0, 0, material == HALO ? 1.9F : 1), 0};
    if (material == SKY)
        draw.placement = (struct placement){.radius = {1, 1}};
    draw.placement.spin = material == PLANET ? 4 * time : sinf(time);
    draw.order = material == PLANET ? 0 : (float)material - 1000;
    return draw;
}

static struct draw marble_draw(const struct scene *scene, const struct marble *marble, float time)
{
    float angle = marble->angle + time * (float)(SCENE_RINGS + 1 - marble->ring);
    struct draw draw = {.state = &scene->materials[FIRST_RING + marble->ring],
                        .constants = marble->constants};
    draw.placement = place(scene->options, marble->orbit * cosf(angle), marble->orbit * sinf(angle),
                           marble->size);
    draw.placement.spin = marble->phase + 20 * time;
    draw.placement.phase = marble->phase;
    /* Far halves from the outside in, then near halves from the inside out; and each half in two
     * arcs, far end first. That is back to front, and keeps the draws of a material together. */
    float depth = sinf(angle) + (cosf(angle) > 0 ? 2.0F : 0);
    draw.order = copysignf(10 * (float)(marble->ring + 1), sinf(angle)) + depth;
    return draw;
}

static int by_order(const void *a, const void *b)
{
    float first = ((const struct draw *)a)->order, second = ((const struct draw *)b)->order;
    return (first > second) - (first < second);
}

void scene_advance(struct scene *scene, uint64_t frame)
{
    const struct options *options = scene->options;
    if (frame && options->new_every && frame % options->new_every == 0)
        change_a_ring(scene);
    float time = TURN * (float)(frame % LOOP_FRAMES) / LOOP_FRAMES;
    for (unsigned i = 0; i < options->draws; i++)
        scene->draws[i] = i < FIRST_RING
                              ? fixed_draw(scene, i, time)
                              : marble_draw(scene, &scene->marbles[i - FIRST_RING], time);
    qsort(scene->draws, options->draws, sizeof *scene->draws, by_order);
}
