#include "loader/watch/stack_table.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "loader/say.h"

uint32_t wt_stack_add(struct wt_stack_table *table, const char *text)
{
    uint32_t at = (uint32_t)(XXH3_64bits(text, strlen(text)) % WT_STACK_SLOTS);
    struct wt_stack_slot *slot = &table->slots[at];
    if (slot->text && !strcmp(slot->text, text))
        return slot->id;
    free(slot->text);
    slot->text = wt_need(strdup(text));
    slot->id = (slot->id ? slot->id : at) + WT_STACK_SLOTS;
    return slot->id;
}

const char *wt_stack_text(const struct wt_stack_table *table, uint32_t id)
{
    const struct wt_stack_slot *slot = &table->slots[id % WT_STACK_SLOTS];
    return slot->id == id ? slot->text : NULL;
}

void wt_stack_table_free(struct wt_stack_table *table)
{
    for (size_t i = 0; i < WT_STACK_SLOTS; i++)
        free(table->slots[i].text);
}
