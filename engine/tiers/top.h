/* The top tier: experts on a GPU as the file has them, or unpacked in host memory. */
#ifndef ENGINE_TOP_H
#define ENGINE_TOP_H

#include "engine/tiers/device.h"
#include "engine/tiers/slots.h"

struct top {
    struct arena arena;
    struct file *file;
    struct device device; /* no back end on the CPU */
    struct slots slots;
    size_t held;    /* slots that hold experts */
    bool has_spare; /* slot `held` takes experts that are sent for one pass */
};

/* `gpu` is a device's name, or NULL. The slots start empty. Call top_close() even if it fails. */
bool top_open(struct top *top, const struct model *model, struct file *file, const char *gpu,
              size_t budget, struct failure *failure);
void top_close(struct top *top);

/* Copies expert `id` from `source` into a slot that no pass uses. It may run beside a pass. */
bool top_fill(const struct top *top, size_t slot, size_t id, const struct expert *source,
              struct failure *failure);

/* Queues a copy from host memory to the spare slot, and makes `expert` the copy. */
bool top_send(const struct top *top, size_t id, struct expert *expert, struct failure *failure);

#endif
