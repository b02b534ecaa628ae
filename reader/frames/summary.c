#include "reader/frames/summary.h"

#include <inttypes.h>
#include <math.h>

#include "reader/frames/items.h"
#include "reader/output/figures.h"
#include "reader/output/table.h"

#define LISTED_TALLIES 256
#define LISTED_SHADERS 20
#define LISTED_FRAMES 10

typedef const char *namer(uint64_t number);

/* A value of a map, by its size. */
struct ranked {
    struct wt_rank rank;
    const void *value;
};

/* The commonest, or for finishes those that waited longest. */
static GArray *rank_tallies(const struct wt_map *tallies, namer *name_of)
{
    struct wt_top top = {0};
    WT_EACH_VALUE (const struct wt_event_tally, tally, tallies) {
        double size = name_of == wt_finish_name ? tally->us : (double)tally->count;
        WT_TOP_ADD(&top, LISTED_TALLIES, (&(struct ranked){{size, tally->number}, tally}));
    }
    wt_top_settle(&top, LISTED_TALLIES);
    return top.items;
}

static GArray *rank_shaders(const struct wt_map *shaders)
{
    struct wt_top top = {0};
    WT_EACH_VALUE (const struct wt_shader, shader, shaders)
        WT_TOP_ADD(&top, LISTED_SHADERS,
                   (&(struct ranked){
                       {fmax(shader->caller_wait_us, shader->compile_us), shader->hash}, shader}));
    wt_top_settle(&top, LISTED_SHADERS);
    return top.items;
}

static void put_tally(json_object *object, const struct wt_event_tally *tally, const char *us_key)
{
    wt_put_count(object, "count", tally->count);
    if (us_key) {
        wt_put_number(object, us_key, tally->us);
        wt_put_number(object, "max_us", tally->max_us);
    }
}

static void put_tallies(json_object *rows, const struct wt_map *tallies, namer *name_of)
{
    GArray *order = rank_tallies(tallies, name_of);
    WT_EACH (const struct ranked, ranked, order) {
        const struct wt_event_tally *tally = ranked->value;
        json_object *row = wt_append_object(rows);
        wt_put_count(row, "number", tally->number);
        wt_put_text(row, "name", WT_NAME_OR_NUMBER(name_of(tally->number), tally->number));
        put_tally(row, tally, name_of == wt_finish_name ? "fence_wait_us" : NULL);
        if (name_of == wt_finish_name)
            wt_put_number(row, "submit_us", tally->submit_us);
    }
    wt_array_free(&order);
}

static void put_jobs(json_object *summary, const struct wt_frame_stats *stats)
{
    static const char *const keys[] = {"required", "speculative", "pipeline"};
    json_object *required = wt_put_object(summary, "required_compile"),
                *jobs = wt_put_object(summary, "jobs");
    put_tally(required, &stats->known[WTRACE_REQUIRED_COMPILE], "caller_wait_us");
    wt_put_number(required, "queue_wait_us", stats->queue_wait_us);
    wt_put_number(required, "compile_us", stats->compile_us);
    wt_put_number(required, "overlap_us", stats->row_overlap_us);
    for (size_t kind = 0; kind < G_N_ELEMENTS(keys); kind++) {
        json_object *of_kind = wt_put_object(jobs, keys[kind]);
        wt_put_number(of_kind, "count", stats->by_kind[kind].count);
        wt_put_number(of_kind, "queue_wait_us", stats->by_kind[kind].queue_wait_us);
        wt_put_number(of_kind, "compile_us", stats->by_kind[kind].compile_us);
    }
    wt_put_number(jobs, "overlap_us", stats->overlap_us);
}

static void put_rates(json_object *summary, const struct wt_frame_rates *rates)
{
    if (isnan(rates->count)) {
        wt_put(summary, "frame_ms", NULL);
        return;
    }
    json_object *times = wt_put_object(summary, "frame_ms");
    wt_put_percentiles(times, rates->ms);
    wt_put_number(times, "count", rates->count);
    wt_put_number(times, "mean", rates->mean_ms);
    wt_put_number(times, "fps", rates->fps);
    wt_put_number(times, "low_1_percent_fps", rates->low_1_percent_fps);
}

json_object *wt_frame_summary(const struct wt_trace *trace)
{
    const struct wt_frame_stats *stats = &trace->run.frames;
    json_object *summary = wt_new_result(trace);
    wt_put_count(summary, "frames", stats->frames);
    wt_put_number(summary, "duration_us", stats->duration_us);
    wt_put_number(summary, "retained", stats->retained);
    wt_put_number(summary, "overwritten", stats->overwritten);
    put_rates(summary, &stats->rates);
    put_jobs(summary, stats);
    wt_put_number(summary, "pipeline_creation_us", stats->known[WTRACE_PIPELINE_CREATION].us);
    json_object *events = wt_put_object(summary, "events");
    for (uint64_t type = 1; type < WTRACE_EVENT_TYPES_END; type++)
        put_tally(wt_put_object(events, wt_event_name(type)), &stats->known[type], "us");
    put_tallies(wt_put_array(summary, "other_types"), &stats->unknown, wt_event_name);
    put_tallies(wt_put_array(summary, "finishes"), &stats->finishes, wt_finish_name);
    put_tallies(wt_put_array(summary, "shortages"), &stats->shortages, wt_shortage_name);
    put_tallies(wt_put_array(summary, "pipeline_submits"), &stats->submits, wt_submit_name);
    json_object *transitions = wt_put_object(summary, "transitions");
    wt_put_count(transitions, "to_specialised", stats->transitions_to[WTRACE_SPECIALISED]);
    wt_put_count(transitions, "to_ubershader", stats->transitions_to[WTRACE_UBERSHADER]);
    json_object *shaders = wt_put_array(summary, "shaders"),
                *worst = wt_put_array(summary, "worst");
    GArray *costliest = rank_shaders(&stats->shaders);
    WT_EACH (const struct ranked, ranked, costliest)
        wt_put_shader(wt_append_object(shaders), ranked->value);
    wt_array_free(&costliest);
    for (size_t i = 0; i < wt_count(stats->worst.items) && i < LISTED_FRAMES; i++)
        wt_put_digest(wt_append_object(worst), &WT_AT(stats->worst.items, struct wt_digest, i));
    return summary;
}

static void print_tally(FILE *out, const char *before, const struct wt_event_tally *tally)
{
    fprintf(out, "%s%" PRIu64 " in %s ms", before, tally->count, WT_US_AS_MS(tally->us));
}

static void print_totals(FILE *out, const struct wt_frame_stats *stats)
{
    const struct wt_event_tally *known = stats->known;
    uint64_t adoptions = known[WTRACE_COMPLETION_ADOPTION].count;
    fprintf(out,
            "required compiles: %" PRIu64
            "; queue wait %s ms, compilation %s ms, caller wait %s ms\n"
            "  overlap with speculative jobs: %s ms in the rows, a lower bound\n",
            known[WTRACE_REQUIRED_COMPILE].count, WT_US_AS_MS(stats->queue_wait_us),
            WT_US_AS_MS(stats->compile_us), WT_US_AS_MS(known[WTRACE_REQUIRED_COMPILE].us),
            WT_US_AS_MS(stats->row_overlap_us));
    print_tally(out, "pipeline creation: ", &known[WTRACE_PIPELINE_CREATION]);
    print_tally(out, "\n  apart from it: warm modules ", &known[WTRACE_WARM_MODULE]);
    print_tally(out, ", layouts ", &known[WTRACE_LAYOUT_CREATION]);
    print_tally(out, ", render passes ", &known[WTRACE_RENDER_PASS]);
    print_tally(out, "\ncompletion batches: ", &known[WTRACE_COMPLETION_BATCH]);
    fprintf(out, ", with %" PRIu64 " adoption%s inside them\n", adoptions, WT_PLURAL(adoptions));
    fprintf(out,
            "route transitions: %" PRIu64 " to specialised, %" PRIu64
            " to ubershader; uncovered draws: %" PRIu64 "\n",
            stats->transitions_to[WTRACE_SPECIALISED], stats->transitions_to[WTRACE_UBERSHADER],
            known[WTRACE_UNCOVERED_ROUTE].count);
}

static void print_whole_capture(FILE *out, const struct wt_frame_stats *stats)
{
    const struct wt_frame_rates *rates = &stats->rates;
    const struct wt_job_tally *required = &stats->by_kind[WTRACE_JOB_REQUIRED],
                              *speculative = &stats->by_kind[WTRACE_JOB_SPECULATIVE],
                              *pipelines = &stats->by_kind[WTRACE_JOB_PIPELINE];
    fprintf(
        out,
        "\nAll %.0f frame%s: %s fps, 1%% low %s fps; frame ms p50 %.2f p90 %.2f p99 %.2f max %.2f\n"
        "  pN is sorted[floor(n * N / 100)]; the 1%% low is 1000 / the mean ms of the longest "
        "1%%\n",
        rates->count, WT_PLURAL(rates->count), WT_FIXED(rates->fps, 1),
        WT_FIXED(rates->low_1_percent_fps, 1), rates->ms.p50, rates->ms.p90, rates->ms.p99,
        rates->ms.max);
    fprintf(out,
            "  workers: %.0f required in %s ms, %.0f speculative in %s ms, %.0f pipeline%s in %s "
            "ms; overlap %s ms\n",
            required->count, WT_US_AS_MS(required->compile_us), speculative->count,
            WT_US_AS_MS(speculative->compile_us), pipelines->count, WT_PLURAL(pipelines->count),
            WT_US_AS_MS(pipelines->compile_us), WT_US_AS_MS(stats->overlap_us));
}

static void print_tallies(FILE *out, const char *title, const struct wt_map *tallies,
                          namer *name_of)
{
    bool of_finishes = name_of == wt_finish_name;
    struct wt_table table = wt_table_new(
        of_finishes ? "<reason\tcount\tfence wait ms\tlongest ms\tsubmit ms" : "<kind\tcount", 20);
    GArray *order = rank_tallies(tallies, name_of);
    WT_EACH (const struct ranked, ranked, order) {
        const struct wt_event_tally *tally = ranked->value;
        wt_table_add(&table, of_finishes ? "%s\t%" PRIu64 "\t%s\t%s\t%s" : "%s\t%" PRIu64,
                     WT_NAME_OR_NUMBER(name_of(tally->number), tally->number), tally->count,
                     WT_US_AS_MS(tally->us), WT_US_AS_MS(tally->max_us),
                     WT_US_AS_MS(tally->submit_us));
    }
    wt_array_free(&order);
    wt_table_print(&table, out, "%s", title);
}

static void print_shaders(FILE *out, const struct wt_map *shaders)
{
    struct wt_table table =
        wt_table_new("<hash\t<stage\trequired\tspeculative\tcompile ms\tcaller wait ms", 5);
    GArray *costliest = rank_shaders(shaders);
    WT_EACH (const struct ranked, ranked, costliest) {
        const struct wt_shader *shader = ranked->value;
        wt_table_add(&table, "%s\t%s\t%" PRIu64 "\t%" PRIu64 "\t%s\t%s", WT_HASH(shader->hash),
                     wt_or_unknown(wt_stage_name(shader->stage)), shader->required,
                     shader->speculative, WT_US_AS_MS(shader->compile_us),
                     wt_or_dash(WT_US_AS_MS(wt_shader_wait_us(shader))));
    }
    wt_array_free(&costliest);
    wt_table_print(&table, out, "Costliest shaders");
}

void wt_print_frame_summary(FILE *out, const struct wt_trace *trace)
{
    const struct wt_frame_stats *stats = &trace->run.frames;
    fprintf(out, "%" PRIu64 " slow frame%s, %.0f event%s retained, %.0f overwritten\n",
            stats->frames, WT_PLURAL(stats->frames), stats->retained, WT_PLURAL(stats->retained),
            stats->overwritten);
    if (stats->frames)
        print_totals(out, stats);
    if (stats->rates.count > 0)
        print_whole_capture(out, stats);
    print_tallies(out, "Finishes", &stats->finishes, wt_finish_name);
    print_tallies(out, "Shortages", &stats->shortages, wt_shortage_name);
    print_tallies(out, "Background pipeline submits", &stats->submits, wt_submit_name);
    print_tallies(out, "Other event types", &stats->unknown, wt_event_name);
    print_shaders(out, &stats->shaders);
    for (size_t i = 0; i < wt_count(stats->worst.items) && i < 5; i++) {
        const struct wt_digest *frame = &WT_AT(stats->worst.items, struct wt_digest, i);
        fprintf(out, "%s  frame %" PRIu64 ": %s ms, %s ms of it outside timed events\n",
                i ? "" : "\nWorst frames\n", frame->row.number, WT_US_AS_MS(frame->row.duration_us),
                WT_US_AS_MS(wt_digest_uncovered_us(frame)));
        wt_print_items(out, frame, 3);
    }
}
