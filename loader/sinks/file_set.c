#include "loader/sinks/file_set.h"

#include <inttypes.h>
#include <stdlib.h>

#include "format/names.h"
#include "loader/message.h"
#include <stdio.h>

static struct wt_loop_facts facts_in(const struct wt_entry *entry)
{
    return (struct wt_loop_facts){*(const struct wt_ctx_capture *)entry->body, entry->process,
                                  true};
}

static void forget_process(struct wt_file_facts *facts, uint16_t process)
{
    facts->of_process[process].is_current = false;
    facts->limits[process].time_ns = 0;
    for (struct wt_loop_facts *loop = facts->of_loop; loop < facts->of_loop + WT_MAX_LOOPS; loop++)
        loop->is_current &= loop->process != process;
}

void wt_file_facts_keep(struct wt_file_facts *facts, const struct wt_entry *entry)
{
    if (entry->kind == WT_ENTRY_LOOP)
        facts->of_loop[entry->loop] = facts_in(entry);
    else if (entry->kind == WT_ENTRY_TARGET)
        facts->of_process[entry->process] = facts_in(entry);
    else if (entry->kind == WT_ENTRY_GONE)
        forget_process(facts, entry->process);
    else if (entry->kind == WT_CTX_LIMITS)
        facts->limits[entry->process] = *(const struct wt_ctx_limits *)entry->body;
    else if (entry->kind == WT_CTX_GAP)
        facts->gaps[facts->n_gaps++ % WT_MAX_NOTES] = *(const struct wt_ctx_gap *)entry->body;
    else if (entry->kind == WT_CTX_NOTE && facts->n_notes < WT_MAX_NOTES)
        facts->notes[facts->n_notes++] = *(const struct wt_ctx_note *)entry->body;
}

static struct wt_ctx_capture from_start(const struct wt_file_set *set, struct wt_ctx_capture facts)
{
    facts.launched &= set->start_ns <= facts.start_ns;
    facts.start_unix_ns += set->start_ns - facts.start_ns;
    facts.start_ns = set->start_ns;
    return facts;
}

static void give_to(struct wt_file_set *set, struct wt_set_file *file, uint16_t process)
{
    file->process = process;
    if (set->facts->limits[process].time_ns)
        wt_trace_file_add(file->file, WT_CTX_LIMITS, &set->facts->limits[process]);
}

static struct wt_set_file *add_file(struct wt_file_set *set, const struct wt_loop_facts *facts)
{
    if (set->failed)
        return NULL;
    struct wt_ctx_capture capture = from_start(set, facts->capture);
    char *path = wt_numbered_path(set->path, (unsigned)set->count + 1);
    struct wt_trace_file *file =
        path ? wt_trace_file_create(path, &capture, set->facts->dictionary) : NULL;
    free(path);
    set->failed = !file;
    if (!file)
        return NULL;
    for (size_t i = 0; i < set->facts->n_notes; i++)
        wt_trace_file_add(file, WT_CTX_NOTE, &set->facts->notes[i]);
    for (size_t i = 0; !set->is_of_one_loop && i < MIN(set->facts->n_gaps, WT_MAX_NOTES); i++)
        if (set->facts->gaps[i].end_ns >= set->start_ns)
            wt_trace_file_add(file, WT_CTX_GAP, &set->facts->gaps[i]);
    file->is_quiet = set->is_of_one_loop;
    set->files[set->count].file = file;
    give_to(set, &set->files[set->count], facts->process);
    return &set->files[set->count++];
}

/* A pipe has no second name. */
static bool can_have_more(const struct wt_file_set *set)
{
    return !set->count || (set->files[0].file->trace.regular && !set->is_of_one_loop);
}

int wt_file_set_open(struct wt_file_set *set, const char *path, const struct wt_file_facts *facts,
                     const struct wt_loop_facts *only, uint64_t start_ns)
{
    *set = (struct wt_file_set){
        .path = g_strdup(path), .facts = facts, .start_ns = start_ns, .is_of_one_loop = only};
    if (only)
        add_file(set, only);
    for (int kind = WT_TRACE_WINDOWS; !only && kind <= WT_TRACE_ROWS; kind++)
        if (facts->first[kind].capture.trace_kind && can_have_more(set))
            add_file(set, &facts->first[kind]);
    return wt_file_set_flush(set, start_ns);
}

static bool is_same_source(const struct wt_ctx_capture *a, const struct wt_ctx_capture *b)
{
    return a->pid == b->pid && !strcmp(a->source, b->source) && !strcmp(a->comm, b->comm) &&
           !strcmp(a->exe, b->exe);
}

/* A file that was made before any loop had begun may have guessed its process or source wrong. */
static struct wt_set_file *take_file(struct wt_file_set *set, uint16_t loop)
{
    const struct wt_loop_facts *facts = &set->facts->of_loop[loop];
    struct wt_set_file *file = set->files;
    while (file < set->files + set->count &&
           (file->is_taken || file->file->kind != facts->capture.trace_kind))
        file++;
    if (file == set->files + set->count) {
        file = can_have_more(set) && facts->capture.trace_kind ? add_file(set, facts) : NULL;
    } else if (!set->is_of_one_loop &&
               !is_same_source(&facts->capture, &set->facts->first[file->file->kind].capture)) {
        struct wt_ctx_capture capture = from_start(set, facts->capture);
        wt_trace_file_add(file->file, WT_CTX_CAPTURE, &capture);
    }
    if (file)
        file->is_taken = true;
    return set->of_loop[loop] = file;
}

static void put_in_first(struct wt_file_set *set, const struct wt_entry *entry)
{
    for (size_t i = 0; i < set->count; i++)
        if (entry->kind != WT_CTX_COMPILE || set->files[i].file->kind == WT_TRACE_ROWS) {
            wt_trace_file_put(set->files[i].file, entry);
            return;
        }
}

static void put_of_process(struct wt_file_set *set, const struct wt_entry *entry)
{
    if (entry->kind == WT_CTX_COMPILE ||
        (entry->kind == WT_ENTRY_LOSS && ((const struct wt_loss *)entry->body)->records)) {
        put_in_first(set, entry);
        return;
    }
    for (const struct wt_set_file *file = set->files; file < set->files + set->count; file++)
        if (entry->process == WT_ANY_PROCESS || entry->process == file->process ||
            (!file->is_taken && entry->kind == WT_CTX_MEMORY))
            wt_trace_file_put(file->file, entry);
}

void wt_file_set_put(struct wt_file_set *set, const struct wt_entry *entry)
{
    if (!wt_is_for_files(entry))
        return;
    if (entry->loop >= WT_MAX_LOOPS) {
        put_of_process(set, entry);
        return;
    }
    struct wt_set_file *file = set->of_loop[entry->loop];
    /* A compile can come from a Vulkan device that never presents, so it makes no file. */
    if (!file && entry->kind != WT_CTX_COMPILE)
        file = take_file(set, entry->loop);
    if (file && entry->process != WT_ANY_PROCESS && file->process != entry->process)
        give_to(set, file, entry->process);
    if (entry->kind == WT_ENTRY_LOOP)
        return;
    if (file)
        wt_trace_file_put(file->file, entry);
    else if (entry->kind == WT_ENTRY_WINDOW || entry->kind == WT_ENTRY_FRAME)
        set->without_file++;
    else if (entry->kind == WT_CTX_COMPILE || entry->kind == WT_ENTRY_LOSS)
        put_in_first(set, entry);
}

int wt_file_set_flush(struct wt_file_set *set, uint64_t now_ns)
{
    for (size_t i = 0; i < set->count; i++) {
        wt_trace_file_flush(set->files[i].file, now_ns);
        set->failed |= set->files[i].file->failed;
    }
    return set->failed ? -1 : 0;
}

/* A program with probes of both kinds may use only the second. */
static void point_to_used_file(const struct wt_file_set *set, uint64_t now_ns)
{
    struct wt_ctx_note note = {.time_ns = now_ns};
    if (set->count < 2 || set->files[0].is_taken || !set->files[1].is_taken)
        return;
    snprintf(note.text, sizeof note.text, "The target's %ss are in %s.",
             set->files[1].file->kind == WT_TRACE_ROWS ? "frame" : "window",
             basename(set->files[1].file->trace.path));
    wt_trace_file_add(set->files[0].file, WT_CTX_NOTE, &note);
}

int wt_file_set_close(struct wt_file_set *set, enum wt_end end, uint64_t now_ns)
{
    int result = set->failed ? -1 : 0;
    point_to_used_file(set, now_ns);
    for (size_t i = 0; i < set->count; i++)
        result |= wt_trace_file_close(set->files[i].file, end, now_ns);
    if (set->without_file)
        wt_inform("lost %" PRIu64
                  " windows or frames of other loops, which need files of their own",
                  set->without_file);
    g_free(set->path);
    *set = (struct wt_file_set){0};
    return result;
}

struct wt_ctx_counts wt_file_set_counts(const struct wt_file_set *set)
{
    struct wt_ctx_counts sum = {.lost = set->without_file};
    for (size_t i = 0; i < set->count; i++) {
        sum.written += set->files[i].file->counts.written;
        sum.fast += set->files[i].file->counts.fast;
        sum.lost += set->files[i].file->counts.lost;
    }
    return sum;
}
