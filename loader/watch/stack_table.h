/* Stacks as text, each under a number, in fixed memory. An old stack gives way to a new one. */
#ifndef WT_LOADER_STACK_TABLE_H
#define WT_LOADER_STACK_TABLE_H

#include <stdint.h>

#define WT_STACK_SLOTS 2048

struct wt_stack_table {
    struct wt_stack_slot {
        uint32_t id;
        char *text;
    } slots[WT_STACK_SLOTS]; /* stack `id` is in slot id % WT_STACK_SLOTS */
};

/* The same text gets the same number for as long as it is kept. Never 0. */
uint32_t wt_stack_add(struct wt_stack_table *table, const char *text);

/* NULL for 0, and for a stack that has given way. */
const char *wt_stack_text(const struct wt_stack_table *table, uint32_t id);

void wt_stack_table_free(struct wt_stack_table *table);

#endif
