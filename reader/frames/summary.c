#include "reader/frames/summary.h"

#include <math.h>

#include "reader/output/percentiles.h"
#include "reader/output/say.h"

#define LISTED_TALLIES 256
#define LISTED_SHADERS 20
#define LISTED_FRAMES 10

static void put_tally(json_object *object, const struct wt_event_tally *tally, const char *us_key)
{
    wt_put_count(object, "count", tally->count);
    if (us_key) {
        wt_put_number(object, us_key, tally->us);
        wt_put_number(object, "max_us", tally->max_us);
    }
}

/* The commonest, as rows with a name, or the number where there is no name. */
static json_object *tally_rows(const struct wt_map *tallies, const char *(*name_of)(uint64_t),
                               int of_finishes)
{
    struct ranked {
        struct wt_rank rank;
        const struct wt_event_tally *tally;
    };
    struct wt_top top = {0};
    WT_EACH (const struct wt_event_tally, tally, &tallies->items) {
        double size = of_finishes ? tally->us : (double)tally->count;
        WT_OFFER(&top, LISTED_TALLIES, (&(struct ranked){{size, tally->number}, tally}));
    }
    wt_top_settle(&top, LISTED_TALLIES, sizeof(struct ranked));
    json_object *rows = wt_array();
    WT_EACH (const struct ranked, ranked, &top.items) {
        json_object *row = wt_append_object(rows);
        const char *name = name_of(ranked->tally->number);
        wt_put_count(row, "number", ranked->tally->number);
        wt_put(row, "name", wt_sentence(row, name ? name : "{number}"));
        put_tally(row, ranked->tally, of_finishes ? "fence_wait_us" : NULL);
        if (of_finishes)
            wt_put_number(row, "submit_us", ranked->tally->submit_us);
    }
    wt_vec_free(&top.items);
    return rows;
}

static void put_required(json_object *required, const struct wt_frame_stats *stats)
{
    put_tally(required, &stats->known[WTRACE_REQUIRED_COMPILE], "caller_wait_us");
    wt_put_number(required, "queue_wait_us", stats->queue_wait_us);
    wt_put_number(required, "compile_us", stats->compile_us);
    wt_put_number(required, "overlap_us", wt_jobs_overlap_us(&stats->row_jobs));
}

static json_object *all_jobs(const struct wt_vec *jobs)
{
    static const char *const keys[] = {"required", "speculative", "pipeline"};
    json_object *all = wt_object();
    for (size_t kind = 0; kind < WT_COUNT_OF(keys); kind++) {
        double count = 0, queued = 0, ran = 0;
        WT_EACH (const struct wt_ctx_compile, job, jobs) {
            if (job->kind != kind)
                continue;
            count++;
            queued += (double)wt_elapsed_us(job->submitted_us, job->start_us);
            ran += (double)wt_job_us(job);
        }
        json_object *of_kind = wt_put(all, keys[kind], wt_object());
        wt_put_number(of_kind, "count", count);
        wt_put_number(of_kind, "queue_wait_us", queued);
        wt_put_number(of_kind, "compile_us", ran);
    }
    wt_put_number(all, "overlap_us", wt_jobs_overlap_us(jobs));
    return all;
}

void wt_put_shader(json_object *object, const struct wt_shader *shader)
{
    wt_put_hash(object, "hash", shader->hash);
    wt_put_text(object, "stage", wt_stage_name(shader->stage));
    wt_put_count(object, "required", shader->required);
    wt_put_count(object, "speculative", shader->speculative);
    wt_put_number(object, "compile_us", shader->compile_us);
    /* Only the rows have the wait, and they leave out the fast frames. */
    wt_put_number(object, "caller_wait_us",
                  shader->required && shader->caller_wait_us == 0 ? NAN : shader->caller_wait_us);
}

static json_object *costliest_shaders(const struct wt_map *shaders)
{
    struct ranked {
        struct wt_rank rank;
        const struct wt_shader *shader;
    };
    struct wt_top top = {0};
    WT_EACH (const struct wt_shader, shader, &shaders->items) {
        double us = shader->caller_wait_us > shader->compile_us ? shader->caller_wait_us
                                                                : shader->compile_us;
        WT_OFFER(&top, LISTED_SHADERS, (&(struct ranked){{us, shader->hash}, shader}));
    }
    wt_top_settle(&top, LISTED_SHADERS, sizeof(struct ranked));
    json_object *rows = wt_array();
    WT_EACH (const struct ranked, ranked, &top.items)
        wt_put_shader(wt_append_object(rows), ranked->shader);
    wt_vec_free(&top.items);
    return rows;
}

static void put_frame_times(json_object *summary, struct wt_vec *frame_ms)
{
    if (!frame_ms->count) {
        wt_put(summary, "frame_ms", NULL);
        return;
    }
    double sum = 0, count = (double)frame_ms->count;
    WT_EACH (const double, ms, frame_ms)
        sum += *ms;
    json_object *times = wt_put_percentiles(summary, "frame_ms", frame_ms);
    wt_put_number(times, "count", count);
    wt_put_number(times, "mean", sum / count);
    wt_put_number(times, "fps", 1e3 * count / sum);
    wt_put_number(times, "low_1_percent_fps", 1e3 / wt_get_number(times, "worst_1_percent"));
}

void wt_put_frame_summary(json_object *summary, const struct wt_frame_stats *stats,
                          struct wt_trace *trace)
{
    wt_put_count(summary, "frames", stats->frames);
    wt_put_number(summary, "duration_us", stats->duration_us);
    wt_put_number(summary, "retained", stats->retained);
    wt_put_number(summary, "overwritten", stats->overwritten);
    put_frame_times(summary, &trace->context.frame_ms);
    put_required(wt_put(summary, "required_compile", wt_object()), stats);
    wt_put_number(summary, "pipeline_creation_us", stats->known[WTRACE_PIPELINE_CREATION].us);
    wt_put(summary, "jobs", all_jobs(&stats->jobs));
    json_object *events = wt_put(summary, "events", wt_object());
    for (uint64_t type = 1; type < WTRACE_EVENT_TYPES_END; type++)
        put_tally(wt_put(events, wt_event_name(type), wt_object()), &stats->known[type], "us");
    wt_put(summary, "other_types", tally_rows(&stats->unknown, wt_event_name, 0));
    wt_put(summary, "finishes", tally_rows(&stats->finishes, wt_finish_name, 1));
    wt_put(summary, "shortages", tally_rows(&stats->shortages, wt_shortage_name, 0));
    wt_put(summary, "pipeline_submits", tally_rows(&stats->submits, wt_submit_name, 0));
    wt_put_count(summary, "transitions.to_specialised", stats->transitions_to[WTRACE_SPECIALISED]);
    wt_put_count(summary, "transitions.to_ubershader", stats->transitions_to[WTRACE_UBERSHADER]);
    wt_put(summary, "shaders", costliest_shaders(&stats->shaders));
    json_object *worst = wt_put(summary, "worst", wt_array());
    for (size_t i = 0; i < stats->worst.items.count && i < LISTED_FRAMES; i++)
        wt_put_digest(wt_append_object(worst), &WT_AT(&stats->worst.items, struct wt_digest, i));
}

static void say_totals(FILE *out, json_object *summary)
{
    wt_say(out, wt_get(summary, "required_compile"),
           "required compiles: {count}; queue wait {queue_wait_us:ms} ms, compilation "
           "{compile_us:ms} ms, caller wait {caller_wait_us:ms} ms\n"
           "  overlap with speculative jobs: {overlap_us:ms} ms in the rows, a lower bound\n");
    wt_say(out, wt_get(summary, "events"),
           "pipeline creation: {pipeline_creation.count} in {pipeline_creation.us:ms} ms\n"
           "  apart from it: warm modules {warm_module.count} in {warm_module.us:ms} ms, layouts "
           "{layout_creation.count} in {layout_creation.us:ms} ms, render passes "
           "{render_pass.count} in {render_pass.us:ms} ms\n"
           "completion batches: {completion_batch.count} in {completion_batch.us:ms} ms, with "
           "{completion_adoption.count} adoption{completion_adoption.count:s} inside them\n");
    wt_say(out, summary,
           "route transitions: {transitions.to_specialised} to specialised, "
           "{transitions.to_ubershader} to ubershader; uncovered draws: "
           "{events.uncovered_route.count}\n");
}

static void say_whole_capture(FILE *out, json_object *summary)
{
    wt_say(out, wt_get(summary, "frame_ms"),
           "\nAll {count} frame{count:s}: {fps:1} fps, 1% low {low_1_percent_fps:1} fps; frame ms "
           "p50 {p50:2} p90 {p90:2} p99 {p99:2} max {max:2}\n"
           "  pN is sorted[floor(n * N / 100)]; the 1% low is 1000 / the mean ms of the longest 1%"
           "\n");
    wt_say(out, wt_get(summary, "jobs"),
           "  workers: {required.count} required in {required.compile_us:ms} ms, "
           "{speculative.count} speculative in {speculative.compile_us:ms} ms, {pipeline.count} "
           "pipeline{pipeline.count:s} in {pipeline.compile_us:ms} ms; overlap {overlap_us:ms} ms"
           "\n");
}

static void say_tables(FILE *out, json_object *summary)
{
    static const struct wt_column finishes[] = {
        {"<reason", "{name}"},
        {"count", "{count}"},
        {"fence wait ms", "{fence_wait_us:ms}"},
        {"longest ms", "{max_us:ms}"},
        {"submit ms", "{submit_us:ms}"},
        {0},
    };
    static const struct wt_column counts[] = {{"<kind", "{name}"}, {"count", "{count}"}, {0}};
    static const struct wt_column types[] = {
        {"type", "{number}"}, {"<name", "{name}"}, {"count", "{count}"}, {0}};
    static const struct wt_column shaders[] = {
        {"<hash", "{hash}"},
        {"<stage", "{stage}"},
        {"required", "{required}"},
        {"speculative", "{speculative}"},
        {"compile ms", "{compile_us:ms}"},
        {"caller wait ms", "{caller_wait_us:ms?-}"},
        {0},
    };
    wt_say_table(out, "Finishes", wt_get(summary, "finishes"), finishes, 20);
    wt_say_table(out, "Shortages", wt_get(summary, "shortages"), counts, 20);
    wt_say_table(out, "Background pipeline submits", wt_get(summary, "pipeline_submits"), counts,
                 20);
    wt_say_table(out, "Other event types", wt_get(summary, "other_types"), types, 20);
    wt_say_table(out, "Costliest shaders", wt_get(summary, "shaders"), shaders, 5);
}

void wt_say_frame_summary(FILE *out, json_object *summary)
{
    wt_say(out, summary,
           "{frames} slow frame{frames:s}, {retained} event{retained:s} retained, {overwritten} "
           "overwritten\n");
    if (wt_get_flag(summary, "frames"))
        say_totals(out, summary);
    if (wt_get(summary, "frame_ms"))
        say_whole_capture(out, summary);
    say_tables(out, summary);
    json_object *worst = wt_get(summary, "worst");
    for (size_t i = 0; i < wt_length(worst) && i < 5; i++) {
        json_object *frame = json_object_array_get_idx(worst, i);
        fputs(i ? "" : "\nWorst frames\n", out);
        wt_say(out, frame,
               "  frame {frame}: {duration_us:ms} ms, {outside_events_us:ms} ms of it outside "
               "timed events\n");
        wt_say_each(out, wt_get(frame, "items"), "    {us:ms} ms  {label}, draw {draw}\n", 3);
    }
}
