#include "loader/recorder/recorder.h"

#include <stdio.h>
#include <stdlib.h>

#include "loader/message.h"

#define LONGEST_EXCERPT_NS (30 * WT_SECOND) /* after its first incident */
#define LONGEST_STORM_NS (600 * WT_SECOND)  /* one that goes on is told again */
#define WORSE 2 /* times as long as a storm's worst, and an outlier is an incident of its own */

/* Incidents that follow each other closely. Its excerpt may end before it does. */
struct storm {
    struct wt_incident first; /* with WT_NO_LOOP and WT_ANY_PROCESS for the whole capture */
    struct wt_loop_facts target;
    uint16_t main_loop;
    uint64_t until_ns, worst_ns;
    struct wt_file_set excerpt; /* open while it has a path */
};

void wt_recorder_open(struct wt_recorder *recorder, const struct wt_options *options,
                      const struct wt_file_facts *facts)
{
    *recorder = (struct wt_recorder){
        .options = options, .facts = facts, .storms = g_ptr_array_new_with_free_func(g_free)};
    recorder->history.most_bytes = (size_t)options->flight.mib << 20;
    wt_store_open(&recorder->store, options);
    wt_verdicts_open(&recorder->verdicts);
}

static bool belongs(const struct wt_entry *entry, const struct storm *storm)
{
    const struct wt_incident *of = &storm->first;
    if (of->process == WT_ANY_PROCESS)
        return true;
    return entry->loop < WT_MAX_LOOPS
               ? entry->loop == of->loop && entry->process == of->process
               : entry->process == of->process || entry->process == WT_ANY_PROCESS;
}

static void put_if_wanted(struct storm *storm, const struct wt_entry *entry)
{
    if (entry->time_ns >= storm->excerpt.start_ns && belongs(entry, storm))
        wt_file_set_put(&storm->excerpt, entry);
}

static void begin_excerpt(struct wt_recorder *recorder, struct storm *storm)
{
    const struct wt_incident *incident = &storm->first;
    const struct wt_flight_options *options = &recorder->options->flight;
    uint64_t start_ns = incident->start_ns - MIN(options->before_ns, incident->start_ns);
    char *path = wt_store_name(&recorder->store, &storm->target.capture, incident->start_ns);
    struct wt_ctx_note note = {.time_ns = incident->start_ns};
    snprintf(note.text, sizeof note.text, "An excerpt around %s.%s", incident->reason,
             start_ns < recorder->history.dropped_until_ns ? " It begins late: raise --flight-mib."
                                                           : "");
    if (!options->to_folder)
        wt_inform("%s: %s", path, note.text);
    if (!wt_file_set_open(&storm->excerpt, path, recorder->facts,
                          options->to_folder ? &storm->target : NULL, start_ns)) {
        struct wt_entry entry =
            wt_process_entry(WT_CTX_NOTE, WT_ANY_PROCESS, note.time_ns, &note, sizeof note);
        wt_file_set_put(&storm->excerpt, &entry);
        for (const GList *earlier = recorder->history.entries.head; earlier;
             earlier = earlier->next)
            put_if_wanted(storm, earlier->data);
    }
    if (++recorder->excerpts == options->most_excerpts)
        wt_inform("that is the last excerpt that --flight-files allows");
    free(path);
}

static void end_excerpt(struct wt_recorder *recorder, struct storm *storm, uint64_t now_ns)
{
    struct wt_file_set *set = &storm->excerpt;
    if (!set->path)
        return;
    const struct wt_set_file *main =
        storm->main_loop < WT_MAX_LOOPS ? set->of_loop[storm->main_loop] : NULL;
    struct wt_judged_excerpt judged = {g_new0(char *, set->count + 1),
                                       main ? (size_t)(main - set->files) : 0,
                                       storm->target.capture, storm->first, NULL};
    for (size_t i = 0; i < set->count; i++)
        judged.traces[i] = g_strdup(set->files[i].file->trace.path);
    if (wt_file_set_close(set, WT_END_EXCERPT, now_ns) && !recorder->options->flight.to_folder)
        recorder->failed = true;
    if (*judged.traces)
        wt_verdicts_ask(&recorder->verdicts, &judged);
    else
        g_free(judged.traces);
}

static struct storm *storm_around(const struct wt_recorder *recorder,
                                  const struct wt_incident *incident)
{
    uint64_t ns = incident->end_ns - incident->start_ns;
    for (size_t i = recorder->storms->len; i--;) {
        struct storm *storm = recorder->storms->pdata[i];
        if (storm->first.loop == incident->loop && storm->first.process == incident->process)
            return storm->excerpt.path ||
                           (incident->kind == WT_INCIDENT_SLOW && ns < WORSE * storm->worst_ns)
                       ? storm
                       : NULL;
    }
    return NULL;
}

static void trigger(struct wt_recorder *recorder, struct wt_incident incident,
                    const struct wt_loop_facts *target)
{
    const struct wt_flight_options *options = &recorder->options->flight;
    uint16_t loop = incident.loop;
    if (!options->to_folder) {
        incident.loop = WT_NO_LOOP;
        incident.process = WT_ANY_PROCESS;
    }
    struct storm *storm = storm_around(recorder, &incident);
    if (!storm) {
        if ((options->most_excerpts && recorder->excerpts == options->most_excerpts) ||
            recorder->failed)
            return;
        storm = g_new(struct storm, 1);
        *storm = (struct storm){.first = incident, .target = *target, .main_loop = loop};
        g_ptr_array_add(recorder->storms, storm);
        begin_excerpt(recorder, storm);
    }
    storm->until_ns = MAX(storm->until_ns, incident.end_ns + options->after_ns);
    storm->worst_ns = MAX(storm->worst_ns, incident.end_ns - incident.start_ns);
}

/* Into a folder, what befalls a process is an incident of each of its loops. */
static void take_incident(struct wt_recorder *recorder, struct wt_incident incident)
{
    const struct wt_file_facts *facts = recorder->facts;
    bool is_told = false, is_of_loop = incident.loop < WT_MAX_LOOPS;
    for (uint16_t i = 0; i < WT_MAX_LOOPS; i++) {
        const struct wt_loop_facts *loop = &facts->of_loop[i];
        if (is_of_loop ? i != incident.loop
                       : !loop->is_current || (incident.process != WT_ANY_PROCESS &&
                                               incident.process != loop->process))
            continue;
        struct wt_incident own = incident;
        own.loop = i;
        own.process = loop->process;
        trigger(recorder, own, loop);
        is_told = true;
    }
    if (!is_told && incident.process != WT_ANY_PROCESS)
        trigger(recorder, incident, &facts->of_process[incident.process]);
    else if (!is_told && !recorder->options->flight.to_folder)
        trigger(recorder, incident, facts->first);
}

void wt_recorder_put(struct wt_recorder *recorder, const struct wt_entry *entry)
{
    if (entry->kind == WT_ENTRY_INCIDENT)
        take_incident(recorder, *(const struct wt_incident *)entry->body);
    if (!wt_is_for_files(entry))
        return;
    wt_entry_history_add(&recorder->history, entry);
    for (size_t i = 0; i < recorder->storms->len; i++) {
        struct storm *storm = recorder->storms->pdata[i];
        bool has_lost_its_slot = entry->kind == WT_ENTRY_LOOP && entry->loop == storm->first.loop;
        if (has_lost_its_slot)
            end_excerpt(recorder, storm, entry->time_ns);
        else if (storm->excerpt.path && belongs(entry, storm))
            wt_file_set_put(&storm->excerpt, entry);
    }
}

static void take_verdict(const struct wt_judged_excerpt *excerpt, void *context)
{
    struct wt_recorder *recorder = context;
    wt_store_keep(&recorder->store, excerpt->traces);
    wt_lines_for(recorder->options)->incident(excerpt);
    fflush(stdout);
}

int wt_recorder_tick(struct wt_recorder *recorder, uint64_t now_ns)
{
    uint64_t after_ns = recorder->options->flight.after_ns;
    for (guint i = recorder->storms->len; i--;) {
        struct storm *storm = recorder->storms->pdata[i];
        uint64_t began_ns = storm->first.end_ns + after_ns;
        bool is_over = now_ns >= MIN(storm->until_ns, began_ns + LONGEST_STORM_NS);
        if (wt_file_set_flush(&storm->excerpt, now_ns) || is_over ||
            now_ns >= began_ns + LONGEST_EXCERPT_NS)
            end_excerpt(recorder, storm, now_ns);
        if (is_over)
            g_ptr_array_remove_index(recorder->storms, i);
    }
    wt_verdicts_collect(&recorder->verdicts, false, take_verdict, recorder);
    return recorder->failed ? -1 : 0;
}

int wt_recorder_close(struct wt_recorder *recorder, uint64_t now_ns)
{
    for (size_t i = 0; i < recorder->storms->len; i++)
        end_excerpt(recorder, recorder->storms->pdata[i], now_ns);
    wt_verdicts_collect(&recorder->verdicts, true, take_verdict, recorder);
    wt_inform("wrote %u excerpts", recorder->excerpts);
    g_ptr_array_unref(recorder->storms);
    wt_store_close(&recorder->store);
    wt_entry_history_free(&recorder->history);
    return recorder->failed ? -1 : 0;
}
