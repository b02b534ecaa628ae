#include "loader/dictionary.h"

#include <xxhash.h>

#include "analysis/definitions.h"
#include "format/ctx_decode.h"
#include "format/ctx_encode.h"

#define FIRST_SWEEP 40000
#define MOST_NEEDS WT_MAX_STACK_DEPTH

struct definition {
    uint64_t content;
    uint32_t id, generation;
    uint16_t size, n_needs;
    uint32_t needs[]; /* and then its encoding */
};

struct needs {
    uint32_t ids[MOST_NEEDS];
    uint16_t count;
};

void wt_dictionary_init(struct wt_dictionary *dictionary)
{
    *dictionary =
        (struct wt_dictionary){.by_content = g_hash_table_new(g_int64_hash, g_int64_equal),
                               .by_id = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                               .sweep_at = FIRST_SWEEP};
}

void wt_dictionary_free(struct wt_dictionary *dictionary)
{
    g_hash_table_unref(dictionary->by_content);
    g_hash_table_unref(dictionary->by_id);
}

static struct definition *find(const struct wt_dictionary *dictionary, uint32_t id)
{
    return g_hash_table_lookup(dictionary->by_id, GUINT_TO_POINTER(id));
}

bool wt_dictionary_use(struct wt_dictionary *dictionary, uint32_t id)
{
    struct definition *definition = find(dictionary, id);
    if (definition && definition->generation != dictionary->generation) {
        definition->generation = dictionary->generation;
        for (size_t i = 0; i < definition->n_needs; i++)
            wt_dictionary_use(dictionary, definition->needs[i]);
    }
    return definition;
}

static void add_need(uint32_t id, void *context)
{
    struct needs *needs = context;
    needs->ids[needs->count++] = id;
}

uint32_t wt_intern(struct wt_dictionary *dictionary, enum wt_ctx_kind kind, void *body)
{
    uint8_t bytes[WT_CTX_MAX_ENCODED];
    uint32_t *id = body;
    *id = 0;
    uint64_t content =
        XXH3_64bits_withSeed(bytes, wt_ctx_encode(bytes, kind, body), (uintptr_t)dictionary);
    struct definition *definition = g_hash_table_lookup(dictionary->by_content, &content);
    if (!definition) {
        struct needs needs = {.count = 0};
        wt_ctx_each_id(kind, body, add_need, &needs);
        *id = ++dictionary->last_id;
        size_t size = wt_ctx_encode(bytes, kind, body),
               needs_size = needs.count * sizeof *needs.ids;
        definition = g_malloc(sizeof *definition + needs_size + size);
        *definition = (struct definition){content, *id, dictionary->generation - 1, (uint16_t)size,
                                          needs.count};
        memcpy(mempcpy(definition->needs, needs.ids, needs_size), bytes, size);
        g_hash_table_insert(dictionary->by_content, &definition->content, definition);
        g_hash_table_insert(dictionary->by_id, GUINT_TO_POINTER(*id), definition);
    }
    if (definition->generation != dictionary->generation)
        wt_dictionary_use(dictionary, definition->id);
    return *id = definition->id;
}

static gboolean is_unused(void *id, void *value, void *context)
{
    (void)id;
    const struct wt_dictionary *dictionary = context;
    const struct definition *definition = value;
    return definition->generation != dictionary->generation &&
           g_hash_table_remove(dictionary->by_content, &definition->content);
}

void wt_dictionary_sweep(struct wt_dictionary *dictionary)
{
    if (g_hash_table_size(dictionary->by_id) < dictionary->sweep_at)
        return;
    g_hash_table_foreach_remove(dictionary->by_id, is_unused, dictionary);
    dictionary->generation++;
    dictionary->sweep_at = g_hash_table_size(dictionary->by_id) + FIRST_SWEEP / 2;
}

struct listing {
    const struct wt_dictionary *dictionary;
    GHashTable *known;
    wt_definition_visitor *visit;
    void *context;
};

static void list(uint32_t id, void *context)
{
    const struct listing *listing = context;
    const struct definition *definition = g_hash_table_add(listing->known, GUINT_TO_POINTER(id))
                                              ? find(listing->dictionary, id)
                                              : NULL;
    if (!definition)
        return;
    for (size_t i = 0; i < definition->n_needs; i++)
        list(definition->needs[i], context);
    listing->visit((const uint8_t *)(definition->needs + definition->n_needs), definition->size,
                   listing->context);
}

void wt_each_definition(const struct wt_dictionary *dictionary, enum wt_ctx_kind kind,
                        const void *body, GHashTable *known, wt_definition_visitor *visit,
                        void *context)
{
    wt_ctx_each_id(kind, body, list, &(struct listing){dictionary, known, visit, context});
}

static bool decode(const uint8_t *bytes, size_t size, struct wt_ctx_record *record)
{
    struct wt_ctx_decoder decoder;
    wt_ctx_decoder_init(&decoder, WT_CTX_VERSION);
    for (uint32_t cause = 0; cause < WT_N_CAUSES; cause++)
        decoder.causes[cause] = cause;
    return wt_ctx_decode(&decoder, &bytes, size, ~0U, record);
}

bool wt_dictionary_read(const struct wt_dictionary *dictionary, uint32_t id,
                        struct wt_ctx_record *record)
{
    const struct definition *definition = find(dictionary, id);
    return definition && decode((const uint8_t *)(definition->needs + definition->n_needs),
                                definition->size, record);
}

static void define(const uint8_t *bytes, size_t size, void *definitions)
{
    struct wt_ctx_record record;
    if (decode(bytes, size, &record))
        wt_define(definitions, &record);
}

void wt_define_for(struct wt_definitions *definitions, const struct wt_dictionary *dictionary,
                   enum wt_ctx_kind kind, const void *body)
{
    GHashTable *known = g_hash_table_new(NULL, NULL);
    wt_each_definition(dictionary, kind, body, known, define, definitions);
    g_hash_table_unref(known);
}
