#include "reader/why/slow.h"

#include <math.h>

#include "reader/output/say.h"
#include "reader/why/stacks.h"
#include "reader/windows/fields.h"

/* The phase that grew most beyond its mean. */
static void put_phase(json_object *item, const struct wt_study *study,
                      const union wt_record *record)
{
    const struct wt_window_sums *sums = &study->windows.decode;
    double most = -INFINITY;
    for (int phase = 0; phase <= WTRACE_OTHER; phase++) {
        double ms =
            phase == WTRACE_OTHER ? wt_record_other_ms(record) : wt_record_phases(record)[phase];
        double grown =
            ms - wt_sums_phase(sums, study->trace, phase) / fmax((double)sums->windows, 1);
        if (grown > most) {
            most = grown;
            wt_put_text(item, "phase", wt_phase_names[phase]);
            wt_put_number(item, "phase_ms", ms);
        }
    }
}

static void put_window(json_object *item, const struct wt_study *study, const struct wt_slow *slow)
{
    wt_put_number(item, "req", slow->record->is.req);
    wt_put_number(item, "win", slow->record->is.win);
    wt_put_flag(item, "prompt", wt_record_is_prompt(slow->record));
    wt_put(item, "name", wt_sentence(item, "window {win} of request {req}"));
    put_phase(item, study, slow->record);
    wt_put_record(wt_put(item, "record", wt_object()), study->trace, slow->record,
                  slow->rank.order);
}

static void put_job(json_object *object, const struct wt_ctx_compile *job)
{
    wt_put_text(object, "kind", wt_job_kind_name(job->kind));
    wt_put_hash(object, "hash", job->hash);
    wt_put_count(object, "ticket", job->ticket);
    wt_put_count(object, "queue_wait_us", wt_elapsed_us(job->submitted_us, job->start_us));
    wt_put_count(object, "compile_us", wt_job_us(job));
}

static void put_queued(json_object *item, const struct wt_study *study,
                       const struct wt_digest *digest)
{
    if (wt_elapsed_us(digest->queued.submitted_us, digest->queued.start_us) < 1000)
        return;
    put_job(wt_put(item, "queued", wt_object()), &digest->queued);
    const struct wt_ctx_compile *ahead = wt_job_ahead(&study->frames.jobs, &digest->queued);
    if (ahead)
        put_job(wt_put(item, "queued.behind", wt_object()), ahead);
}

/* A driver that compiles at first use shows as GPU or CPU time just after a change of route. */
static void put_transition(json_object *item, const struct wt_slow *slow, enum wt_cause cause)
{
    const struct wt_digest *digest = slow->digest;
    struct wt_late_wait wait = digest->after_transition;
    uint64_t tail_us =
        slow->span.tid ? wt_elapsed_us(digest->last_event_us, slow->span.end_ns / 1000) : 0;
    if (tail_us > wait.us)
        wait = (struct wt_late_wait){tail_us, digest->last_transition};
    double late_ms = slow->rank.size - fmax(slow->typical_ms, 0);
    if (!wait.transition.type || !slow->is_outlier || wt_is_fault(cause) ||
        cause == WT_CAUSE_PACING || (double)wait.us / 1e3 < late_ms / 2)
        return;
    json_object *after = wt_put(item, "after_transition", wt_object());
    wt_put_count(after, "us", wait.us);
    wt_put_count(after, "draw", wait.transition.draw);
    int is_switch = wait.transition.type == WTRACE_ROUTE_TRANSITION;
    wt_put_text(after, "route",
                wt_route_name(is_switch ? wait.transition.b : wait.transition.route));
    wt_put(after, "what",
           wt_sentence(after,
                       is_switch ? "a route transition to {route}" : "the creation of a pipeline"));
    wt_put_hash(after, "pipeline_hash", wait.transition.pipeline_hash);
}

static void put_one(json_object *item, const struct wt_study *study,
                    const struct wt_division *division, const struct wt_slow *slow)
{
    struct wt_account excess = wt_excess(division, &slow->account, 1);
    int is_prompt = slow->record && wt_record_is_prompt(slow->record);
    enum wt_cause cause = wt_largest_cause(slow->is_outlier ? &excess : &slow->account, is_prompt);
    double known = slow->span.flags & WT_SPAN_HAS_USAGE ? 1 : NAN;
    if (slow->record) {
        put_window(item, study, slow);
    } else {
        wt_put_count(item, "frame", slow->rank.order);
        wt_put(item, "name", wt_sentence(item, "frame {frame}"));
    }
    wt_put_count(item, "number", slow->rank.order);
    wt_put_number(item, "ms", slow->rank.size);
    wt_put_number(item, "typical_ms", slow->typical_ms);
    wt_put_flag(item, "outlier", slow->is_outlier);
    wt_put_text(item, "cause", wt_cause_name(cause));
    wt_put_number(item, "cause_ms", slow->account.ms[cause]);
    wt_put(item, "causes", wt_causes(&slow->account));
    wt_put_number(item, "major_faults", known * (double)slow->span.usage.major_faults);
    wt_put_number(item, "disk_bytes", known * (double)slow->span.usage.disk_bytes);
    if (slow->digest) {
        wt_put_digest(item, slow->digest);
        put_queued(item, study, slow->digest);
        put_transition(item, slow, cause);
    }
}

/* The stack that stands for the outlier: of its longest stretch, or where it ran if that is more
 * to the point. A loop that waits for its workers is best explained by what they did. */
static void choose_stack(json_object *item, const struct wt_account *account)
{
    json_object *stretch = wt_get(item, "off_cpu.0"), *sample = wt_get(item, "hot");
    int ran = !wt_is_fault(wt_largest_cause(account, 0));
    json_object *chosen = (ran && sample) || !wt_get(stretch, "where") ? sample : stretch;
    wt_put(item, "stack", chosen ? json_object_get(wt_get(chosen, "stack")) : wt_array());
    wt_put(item, "where", json_object_get(wt_get(chosen, "where")));
}

void wt_put_slow(json_object *why, const struct wt_study *study, const struct wt_division *division,
                 const struct wt_scene *scene)
{
    json_object *items = wt_put(why, "slow", wt_array());
    WT_EACH (const struct wt_slow, slow, &division->slow.items)
        put_one(wt_append_object(items), study, division, slow);
    wt_put_stacks(why, &study->trace->context, division, scene);
    for (size_t i = 0; i < wt_length(items); i++) {
        const struct wt_slow *slow = &WT_AT(&division->slow.items, struct wt_slow, i);
        struct wt_account excess = wt_excess(division, &slow->account, slow->is_outlier);
        choose_stack(json_object_array_get_idx(items, i), &excess);
    }
}
