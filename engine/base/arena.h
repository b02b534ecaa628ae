/* Allocations that are freed together. Make several, then call arena_check() once. */
#ifndef ENGINE_ARENA_H
#define ENGINE_ARENA_H

#include <stddef.h>

#include "engine/base/failure.h"

#define ARENA_ALIGNMENT 64

struct arena {
    void *last;
    size_t refused; /* the size of an allocation that failed */
};

/* Zeroed and aligned to a cache line, or NULL. */
void *arena_alloc(struct arena *arena, size_t count, size_t size);
bool arena_check(const struct arena *arena, const char *purpose, struct failure *failure);
void arena_free(struct arena *arena);

#endif
