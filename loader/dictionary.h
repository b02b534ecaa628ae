/* The frames, stacks, tasks, objects and culprits of a capture, each under an id. Those that have
 * not been used for a long while give way to new ones, and an id is never used twice. */
#ifndef WT_LOADER_DICTIONARY_H
#define WT_LOADER_DICTIONARY_H

#include <glib.h>

#include "format/ctx.h"

struct wt_dictionary {
    GHashTable *by_content, *by_id;
    uint32_t last_id, generation;
    size_t sweep_at;
};

void wt_dictionary_init(struct wt_dictionary *dictionary);
void wt_dictionary_free(struct wt_dictionary *dictionary);

/* `body` is the struct for `kind`; its id is ignored and overwritten. The same content gets the
 * same id for as long as it is kept. */
uint32_t wt_intern(struct wt_dictionary *dictionary, enum wt_ctx_kind kind, void *body);

/* Marks a definition as in use, with those that it needs. False if it has given way. */
bool wt_dictionary_use(struct wt_dictionary *dictionary, uint32_t id);

/* False if it is not there. */
bool wt_dictionary_read(const struct wt_dictionary *dictionary, uint32_t id,
                        struct wt_ctx_record *record);

/* Lets unused definitions go, if there are many. Call it between drains. */
void wt_dictionary_sweep(struct wt_dictionary *dictionary);

/* Visits, encoded, each definition that a record needs and that is not in `known`, after those
 * that it needs itself; and adds its id to that set. */
typedef void wt_definition_visitor(const uint8_t *bytes, size_t size, void *context);
void wt_each_definition(const struct wt_dictionary *dictionary, enum wt_ctx_kind kind,
                        const void *body, GHashTable *known, wt_definition_visitor *visit,
                        void *context);

/* Adds to a table of the analysis what a record needs. */
struct wt_definitions;
void wt_define_for(struct wt_definitions *definitions, const struct wt_dictionary *dictionary,
                   enum wt_ctx_kind kind, const void *body);

#endif
