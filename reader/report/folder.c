#include "reader/report/folder.h"

#include <math.h>

#include "reader/message.h"
#include "reader/output/file.h"
#include "reader/output/result.h"
#include "reader/report/page.h"
#include "reader/report/report.h"
#include "reader/why/verdict.h"

#define OPENED 24 /* the worst, which get their charts */
#define LISTED 3000

struct incident {
    char *path;
    struct wt_trace trace;
    struct wt_findings findings;
};

struct entry {
    double start_unix_ms, severity;
    json_object *row;
    struct incident *incident; /* NULL unless it is among the worst */
};

struct folder {
    const char *path;
    GArray *entries;
    size_t opened;
    GPtrArray *notes;
};

static void close_incident(struct incident *incident)
{
    wt_findings_free(&incident->findings);
    wt_trace_close(&incident->trace);
    g_free(incident->path);
    g_free(incident);
}

/* A trace is known by the .ctx beside it, which has its time and its target. */
static bool is_capture(const char *path)
{
    char *context = wt_context_path(path);
    bool found =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) && g_file_test(context, G_FILE_TEST_EXISTS);
    g_free(context);
    return found;
}

static bool analyse(struct incident *incident, double budget_ms)
{
    struct wt_trace *trace = &incident->trace;
    if (wt_trace_open(trace, incident->path, true) || !trace->run.evidence.present)
        return false;
    trace->run.budget_ms = budget_ms;
    trace->run.windows.keeps_briefs = true;
    if (wt_trace_read(trace))
        return false;
    wt_find_why(&incident->findings, &trace->run);
    return true;
}

/* A program with both kinds of loop leaves a file for each, even if only one of them ran. */
static bool holds_nothing(const struct wt_findings *findings)
{
    return findings->main.shape == WT_SHAPE_EMPTY && findings->health == WT_HEALTH_UNKNOWN &&
           !findings->run->evidence.last_end_ns && !wt_count(findings->hangs);
}

static struct entry entry_of(struct incident *incident)
{
    const struct wt_findings *findings = &incident->findings;
    const struct wt_slow *longest = WT_FIRST(findings->slow, const struct wt_slow);
    double start_unix_ms = wt_to_ms(findings->run->evidence.capture.start_unix_ns);
    json_object *row = wt_new_result(&incident->trace);
    wt_put_number(row, "start_unix_ms", start_unix_ms);
    wt_put_string(row, "verdict", wt_verdict(findings));
    wt_put(row, "healthy",
           findings->health ? json_object_new_boolean(findings->health == WT_HEALTHY) : NULL);
    wt_put_number(row, "longest_ms", longest ? longest->of->rank.size : NAN);
    double severity = findings->hung                     ? INFINITY
                      : findings->health == WT_UNHEALTHY ? 1 + findings->main.cost_ms
                                                         : 0;
    return (struct entry){start_unix_ms, severity, row, incident};
}

static void close_the_mildest(struct folder *folder)
{
    struct entry *mildest = NULL;
    WT_EACH (struct entry, entry, folder->entries)
        if (entry->incident && (!mildest || entry->severity < mildest->severity))
            mildest = entry;
    if (mildest)
        g_clear_pointer(&mildest->incident, close_incident);
}

/* Takes over the path. Returns -1 after a message. */
static int add_capture(struct folder *folder, char *path, const struct wt_options *options)
{
    struct incident *incident = g_new0(struct incident, 1);
    incident->path = path;
    bool is_sound = analyse(incident, options->budget_ms);
    int status = wt_check_output(options->output, &incident->trace);
    if (!is_sound)
        wt_note(folder->notes, "%s is left out: it or its .ctx cannot be read", path);
    if (!is_sound || status || holds_nothing(&incident->findings)) {
        close_incident(incident);
        return status;
    }
    WT_ADD(&folder->entries, struct entry) = entry_of(incident);
    if (++folder->opened > OPENED)
        close_the_mildest(folder);
    return 0;
}

static int read_folder(struct folder *folder, const struct wt_options *options)
{
    GError *error = NULL;
    GDir *names = g_dir_open(folder->path, 0, &error);
    int status = names ? 0 : wt_fail("%s", error->message);
    for (const char *name; !status && (name = g_dir_read_name(names));) {
        char *path = g_build_filename(folder->path, name, NULL);
        if (is_capture(path))
            status = add_capture(folder, path, options);
        else
            g_free(path);
    }
    g_clear_error(&error);
    g_clear_pointer(&names, g_dir_close);
    if (!status && !wt_count(folder->entries))
        return wt_fail("%s holds no trace that has spans and a .ctx beside it", folder->path);
    return status;
}

/* Of too long a list, the latest stay, and the worst. */
static void fill(json_object *data, const void *source, double room)
{
    const struct folder *folder = source;
    json_object *runs = wt_put_array(data, "runs"), *list = wt_put_object(data, "folder"),
                *rows = wt_put_array(list, "incidents");
    size_t count = wt_count(folder->entries);
    wt_put_text(list, "path", folder->path);
    wt_put_count(list, "count", count);
    wt_put_texts(list, "notes", g_ptr_array_ref(folder->notes));
    for (size_t i = 0; i < count; i++) {
        const struct entry *entry = &WT_AT(folder->entries, struct entry, i);
        const struct incident *incident = entry->incident;
        if (incident) {
            wt_put_count(entry->row, "run", json_object_array_length(runs));
            wt_put_run(wt_append_object(runs), &incident->trace, &incident->findings,
                       room / fmax((double)MIN(count, OPENED) / 2, 1));
        }
        if (incident || (double)i < room * LISTED)
            json_object_array_add(rows, json_object_get(entry->row));
    }
}

int wt_write_folder_report(FILE *out, const struct wt_options *options)
{
    if (options->file_count > 1 || wt_times_are_given(&options->times))
        return wt_fail("%s is a folder; a second trace or a time goes only with a trace",
                       options->files[0]);
    struct folder folder = {options->files[0], .notes = g_ptr_array_new_with_free_func(g_free)};
    int status = read_folder(&folder, options), count = (int)wt_count(folder.entries);
    wt_keep_largest(folder.entries, SIZE_MAX);
    if (!status)
        wt_write_page(out, fill, &folder);
    WT_EACH (struct entry, entry, folder.entries) {
        json_object_put(entry->row);
        g_clear_pointer(&entry->incident, close_incident);
    }
    wt_array_free(&folder.entries);
    g_ptr_array_unref(folder.notes);
    return status ? -1 : count;
}
