#include "loader/output/file_set.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "format/names.h"
#include "loader/say.h"

void wt_file_facts_keep(struct wt_file_facts *facts, const struct wt_entry *entry)
{
    size_t at = 0;
    while (at < facts->n_standing &&
           (entry->kind != WT_CTX_LIMITS || facts->standing[at].kind != WT_CTX_LIMITS))
        at++;
    if (at == WT_MAX_STANDING)
        return;
    free((void *)facts->standing[at].body);
    facts->standing[at] = *entry;
    facts->standing[at].body = memcpy(wt_need(malloc(entry->size)), entry->body, entry->size);
    facts->n_standing += at == facts->n_standing;
}

void wt_file_facts_free(struct wt_file_facts *facts)
{
    while (facts->n_standing)
        free((void *)facts->standing[--facts->n_standing].body);
}

static struct wt_trace_file *add_file(struct wt_file_set *set, struct wt_ctx_capture facts)
{
    if (set->failed)
        return NULL;
    facts.start_unix_ns += set->start_ns - facts.start_ns;
    facts.start_ns = set->start_ns;
    char *path = wt_need(wt_numbered_path(set->path, (unsigned)set->count + 1));
    struct wt_trace_file *file = wt_trace_file_create(path, &facts, set->facts->stacks);
    free(path);
    set->failed = !file;
    if (!file)
        return NULL;
    for (size_t i = 0; i < set->facts->n_standing; i++)
        wt_trace_file_put(file, &set->facts->standing[i]);
    return set->files[set->count++] = file;
}

int wt_file_set_open(struct wt_file_set *set, const char *path, const struct wt_file_facts *facts,
                     uint64_t start_ns)
{
    *set =
        (struct wt_file_set){.path = wt_need(strdup(path)), .facts = facts, .start_ns = start_ns};
    for (int kind = WT_TRACE_WINDOWS; kind <= WT_TRACE_ROWS; kind++)
        if (facts->first[kind].trace_kind && (!set->count || set->files[0]->trace.regular))
            add_file(set, facts->first[kind]);
    return wt_file_set_flush(set, start_ns);
}

static struct wt_trace_file *claim(struct wt_file_set *set, uint16_t stream)
{
    const struct wt_ctx_capture *facts = &set->facts->of_stream[stream];
    size_t at = 0;
    while (at < set->count && (set->claimed[at] || set->files[at]->kind != facts->trace_kind))
        at++;
    /* A pipe has no second name. */
    if (at == set->count && ((at && !set->files[0]->trace.regular) || !add_file(set, *facts)))
        return NULL;
    set->claimed[at] = true;
    return set->of_stream[stream] = set->files[at];
}

static void put_in_first(struct wt_file_set *set, const struct wt_entry *entry)
{
    for (size_t i = 0; i < set->count; i++)
        if (entry->kind != WT_CTX_COMPILE || set->files[i]->kind == WT_TRACE_ROWS) {
            wt_trace_file_put(set->files[i], entry);
            return;
        }
}

void wt_file_set_put(struct wt_file_set *set, const struct wt_entry *entry)
{
    bool is_record = entry->kind == WT_ENTRY_WINDOW || entry->kind == WT_ENTRY_FRAME;
    if (entry->stream >= WT_MAX_STREAMS) {
        const struct wt_loss *loss = entry->body;
        if (entry->kind == WT_CTX_COMPILE || (entry->kind == WT_ENTRY_LOSS && loss->records))
            put_in_first(set, entry);
        else
            for (size_t i = 0; i < set->count; i++)
                wt_trace_file_put(set->files[i], entry);
        return;
    }
    struct wt_trace_file *file = set->of_stream[entry->stream];
    /* A compile can come from a Vulkan device that never presents, so it makes no file. */
    if (!file && entry->kind != WT_CTX_COMPILE && entry->kind != WT_CTX_HANG)
        file = claim(set, entry->stream);
    if (file)
        wt_trace_file_put(file, entry);
    else if (is_record)
        set->homeless++;
    else if (entry->kind != WT_CTX_SPAN)
        put_in_first(set, entry);
}

int wt_file_set_flush(struct wt_file_set *set, uint64_t now_ns)
{
    for (size_t i = 0; i < set->count; i++) {
        wt_trace_file_flush(set->files[i], now_ns);
        set->failed |= set->files[i]->failed;
    }
    return set->failed ? -1 : 0;
}

int wt_file_set_close(struct wt_file_set *set, enum wt_end end, uint64_t now_ns)
{
    int result = set->failed ? -1 : 0;
    for (size_t i = 0; i < set->count; i++)
        result |= wt_trace_file_close(set->files[i], end, now_ns);
    if (set->homeless)
        wt_say("lost %" PRIu64 " windows or frames of other loops, which need files of their own",
               set->homeless);
    free(set->path);
    *set = (struct wt_file_set){0};
    return result;
}

struct wt_ctx_counts wt_file_set_counts(const struct wt_file_set *set)
{
    struct wt_ctx_counts sum = {.lost = set->homeless};
    for (size_t i = 0; i < set->count; i++) {
        sum.written += set->files[i]->counts.written;
        sum.fast += set->files[i]->counts.fast;
        sum.lost += set->files[i]->counts.lost;
    }
    return sum;
}
