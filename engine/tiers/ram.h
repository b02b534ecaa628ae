/* The two lower tiers: experts in RAM as the file has them, and the file for the rest. If the file
 * is mapped, the mapping is the RAM tier. Only the loop's thread calls this. */
#ifndef ENGINE_RAM_H
#define ENGINE_RAM_H

#include <wtrace.h>

#include "engine/tiers/slots.h"

#define MAX_STAGES 4

/* A slot that keeps an expert which a pass had to read, so that moving it in needs no read. */
struct stage {
    size_t slot, id;
};

struct ram {
    struct arena arena;
    struct file *file;
    struct wtrace_loop *trace;
    struct slots slots;
    struct standing standing;
    size_t moves; /* at most, at a boundary */
    struct stage stages[MAX_STAGES];
    size_t n_stages, n_staged;
    uint64_t bar;
};

struct ram_settings {
    size_t budget, moves;
    const uint32_t *heat;
    const struct slots *above;
    size_t held_above;
};

/* Fills the tier. Call ram_close() even if it fails. */
bool ram_open(struct ram *ram, const struct model *model, struct file *file,
              const struct ram_settings *settings, struct wtrace_loop *trace,
              struct failure *failure);
void ram_close(struct ram *ram);

/* Counts one read of the expert. If it has no data, the caller fetches it from the file. */
struct expert ram_read(struct ram *ram, size_t id);

/* For an expert that is about to be fetched whole: sets `keep` if it should stay there. */
void ram_stage(struct ram *ram, size_t id, uint8_t *keep[PARTS]);

/* The boundary's moves. Nothing else may be reading the tier. */
void ram_adapt(struct ram *ram);

#endif
