#include "loader/sinks/recorder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "format/names.h"
#include "loader/clock.h"
#include "loader/message.h"

#define LONGEST_EXTENSION_NS (30 * WT_SECOND)

void wt_recorder_open(struct wt_recorder *recorder, const struct wt_options *options,
                      const struct wt_file_facts *facts)
{
    *recorder = (struct wt_recorder){.options = options->flight,
                                     .path = options->output,
                                     .facts = facts,
                                     .half_size = (size_t)options->flight.mib << 19};
    recorder->newer.bytes = g_malloc(recorder->half_size);
    recorder->older.bytes = g_malloc(recorder->half_size);
}

static size_t aligned(size_t size)
{
    return (size + 7) / 8 * 8;
}

static size_t stored_size(const struct wt_entry *entry)
{
    return sizeof *entry + aligned(entry->size) + aligned(entry->trace_size);
}

static void swap_halves(struct wt_recorder *recorder)
{
    struct wt_recorder_half emptied = {recorder->older.bytes, 0};
    if (recorder->older.used)
        recorder->dropped_until_ns = ((const struct wt_entry *)recorder->newer.bytes)->time_ns;
    recorder->older = recorder->newer;
    recorder->newer = emptied;
}

static void store(struct wt_recorder *recorder, const struct wt_entry *entry)
{
    if (recorder->newer.used + stored_size(entry) > recorder->half_size)
        swap_halves(recorder);
    struct wt_entry *stored = (struct wt_entry *)(recorder->newer.bytes + recorder->newer.used);
    *stored = *entry;
    stored->body = entry->size ? memcpy(stored + 1, entry->body, entry->size) : NULL;
    stored->trace = entry->trace_size ? memcpy((char *)(stored + 1) + aligned(entry->size),
                                               entry->trace, entry->trace_size)
                                      : NULL;
    recorder->newer.used += stored_size(entry);
    if (recorder->until_ns)
        wt_file_set_put(&recorder->excerpt, entry);
}

static void replay(struct wt_file_set *excerpt, const struct wt_recorder_half *half)
{
    for (size_t at = 0; at < half->used;) {
        const struct wt_entry *entry = (const struct wt_entry *)(half->bytes + at);
        if (entry->time_ns >= excerpt->start_ns)
            wt_file_set_put(excerpt, entry);
        at += stored_size(entry);
    }
}

static void begin_excerpt(struct wt_recorder *recorder, uint64_t from_ns, const char *reason)
{
    char tag[32];
    struct wt_ctx_note note = {.time_ns = from_ns};
    snprintf(tag, sizeof tag, "flight-%u", ++recorder->excerpts);
    char *path = wt_tagged_path(recorder->path, tag);
    uint64_t before_ns = recorder->options.before_ns;
    uint64_t start_ns = from_ns > before_ns ? from_ns - before_ns : 0;
    bool is_short = start_ns < recorder->dropped_until_ns;
    snprintf(note.text, sizeof note.text, "An excerpt around %s.%s", reason,
             is_short ? " It begins late: raise --flight-mib." : "");
    wt_inform("%s: %s", path, note.text);
    if (!wt_file_set_open(&recorder->excerpt, path, recorder->facts, start_ns)) {
        struct wt_entry entry =
            wt_process_entry(WT_CTX_NOTE, WT_ANY_PROCESS, from_ns, &note, sizeof note);
        wt_file_set_put(&recorder->excerpt, &entry);
        replay(&recorder->excerpt, &recorder->older);
        replay(&recorder->excerpt, &recorder->newer);
    }
    if (recorder->excerpts == recorder->options.most_excerpts)
        wt_inform("that is the last excerpt that --flight-files allows");
    free(path);
}

/* Writes the seconds around [from_ns, to_ns], or makes the open excerpt longer. */
static void trigger(struct wt_recorder *recorder, uint64_t from_ns, uint64_t to_ns,
                    const char *reason)
{
    uint64_t until_ns = (to_ns + recorder->options.after_ns) | 1;
    if (!recorder->until_ns) {
        if (recorder->excerpts == recorder->options.most_excerpts || recorder->failed)
            return;
        begin_excerpt(recorder, from_ns, reason);
        recorder->at_most_until_ns = until_ns + LONGEST_EXTENSION_NS;
    }
    if (until_ns > recorder->until_ns && until_ns <= recorder->at_most_until_ns)
        recorder->until_ns = until_ns;
}

void wt_recorder_put(struct wt_recorder *recorder, const struct wt_entry *entry)
{
    const struct wt_incident *incident = entry->body;
    if (entry->kind == WT_ENTRY_INCIDENT)
        trigger(recorder, incident->start_ns, entry->time_ns, incident->reason);
    else if (entry->kind != WT_ENTRY_CLOSED)
        store(recorder, entry);
}

static void end_excerpt(struct wt_recorder *recorder, uint64_t now_ns)
{
    if (recorder->until_ns && wt_file_set_close(&recorder->excerpt, WT_END_EXCERPT, now_ns))
        recorder->failed = true;
    recorder->until_ns = 0;
}

int wt_recorder_tick(struct wt_recorder *recorder, uint64_t now_ns)
{
    if (wt_file_set_flush(&recorder->excerpt, now_ns) || now_ns >= recorder->until_ns)
        end_excerpt(recorder, now_ns);
    return recorder->failed ? -1 : 0;
}

int wt_recorder_close(struct wt_recorder *recorder, uint64_t now_ns)
{
    end_excerpt(recorder, now_ns);
    wt_inform("wrote %u excerpts", recorder->excerpts);
    g_free(recorder->newer.bytes);
    g_free(recorder->older.bytes);
    return recorder->failed ? -1 : 0;
}
