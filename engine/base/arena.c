#include "engine/base/arena.h"

#include <stdint.h>
#include <stdlib.h>

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2) {
        arena->refused = SIZE_MAX;
        return NULL;
    }
    /* Each block starts with a link to the one before it. */
    void **block = calloc(1, bytes + ARENA_ALIGNMENT);
    if (!block) {
        arena->refused = bytes + ARENA_ALIGNMENT;
        return NULL;
    }
    *block = arena->last;
    arena->last = block;
    return (char *)block + (ARENA_ALIGNMENT - (uintptr_t)block % ARENA_ALIGNMENT);
}

bool arena_check(const struct arena *arena, const char *purpose, struct failure *failure)
{
    if (arena->refused)
        return FAIL(failure, "out of memory: no %zu MiB for %s", (arena->refused >> 20) + 1,
                    purpose);
    return true;
}

void arena_free(struct arena *arena)
{
    while (arena->last) {
        void **block = arena->last;
        arena->last = *block;
        free(block);
    }
}
