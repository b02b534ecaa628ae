/* The renderer's decisions, as pure functions. The rules are numbered as in docs/renderer.md. */
#ifndef RENDERER_ROUTE_H
#define RENDERER_ROUTE_H

#include <stdbool.h>
#include <stdint.h>
#include <wtrace.h>

#define ROUTE_PROMOTION_US 16000

enum hybrid {
    HYBRID_ON,
    HYBRID_OFF, /* never use an ubershader */
    HYBRID_ONLY /* use one wherever it can draw the state */
};

enum readiness {
    ABSENT,
    PENDING, /* a worker has it */
    READY
};

/* Whether the fallback's uniforms have room. The values are those of an uncovered-route event. */
enum resources {
    RESOURCES_READY,
    RESOURCES_ROLLOVER,
    RESOURCES_UNAVAILABLE
};

/* How far one program has come. */
struct route_parts {
    enum readiness binding, pipeline;
};

struct route_facts {
    enum hybrid hybrid;
    struct route_parts specialised, fallback;
    enum resources resources;
    bool supported; /* an ubershader can draw this state */
};

struct route_choice {
    enum wtrace_route route;
    bool build;        /* nothing covers the draw: build this route now */
    bool queue_family; /* have the fallback built, starting in a later frame */
    bool promote;      /* have the specialised route built in the background */
};

/* Rules 1 to 3, and the rollover of rule 4. */
struct route_choice route_choose(struct route_facts facts);

/* Rule 4: whether a draw with the state of the one before it may skip route_choose(). */
bool route_is_steady(enum wtrace_route route, uint64_t us_since_choice);

enum route_step {
    STEP_NONE,
    STEP_SHADER,  /* make a module from warm SPIR-V, or else queue a compile */
    STEP_PIPELINE /* make a layout, look up the render pass and queue the pipeline */
};

/* Rule 7: the render thread's next part in a background build. */
enum route_step route_next_step(struct route_parts parts);

/* An entry of a bounded cache. */
struct slot {
    uint64_t key;  /* 0 while it is free */
    uint64_t used; /* a tick of the cache's own clock */
    unsigned pins;
};

/* Rule 6: a free slot, or else the least recently used that has no pin and was last used before
 * the tick `busy_from`. -1 if there is none. */
int route_find_room(const struct slot *slots, int count, uint64_t busy_from);

/* The slot with this key, or -1. */
int route_find_key(const struct slot *slots, int count, uint64_t key);

#endif
