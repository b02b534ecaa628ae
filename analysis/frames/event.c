#include "analysis/frames/event.h"

#define NAME_(NAME, name) [WTRACE_##NAME] = #name,
#define TYPE_(NAME, number, label, a, b, c, d) [number] = {label, {a, b, c, d}},
#define LOOK_UP(names, number) ((number) < G_N_ELEMENTS(names) ? (names)[number] : NULL)

static const struct {
    const char *label, *arguments[4];
} types[] = {WTRACE_EVENT_TYPES(TYPE_)};

const char *wt_event_name(uint64_t type)
{
    /* xemu's later types, whose arguments we do not read. */
    static const char *const later[] = {"driver_probe",      "draw_omitted",      "readiness",
                                        "source_generation", "source_compile",    "recipe_capture",
                                        "job_promotion",     "pipeline_promotion"};
    return type < G_N_ELEMENTS(types) ? types[type].label
                                      : LOOK_UP(later, type - G_N_ELEMENTS(types));
}

const char *wt_finish_name(uint64_t reason)
{
    static const char *const names[] = {WTRACE_FINISH_REASONS(NAME_)};
    return LOOK_UP(names, reason);
}

const char *wt_shortage_name(uint64_t kind)
{
    static const char *const names[] = {WTRACE_SHORTAGE_KINDS(NAME_)};
    return LOOK_UP(names, kind);
}

const char *wt_submit_name(uint64_t status)
{
    static const char *const names[] = {WTRACE_SUBMIT_STATUSES(NAME_)};
    return LOOK_UP(names, status);
}

const char *wt_route_name(uint64_t route)
{
    static const char *const names[] = {NAME_(SPECIALISED, specialised)
                                            NAME_(UBERSHADER, ubershader)};
    return LOOK_UP(names, route);
}

const char *wt_stage_name(uint64_t stage)
{
    static const char *const names[] = {NAME_(VERTEX, vertex) NAME_(GEOMETRY, geometry)
                                            NAME_(FRAGMENT, fragment) NAME_(COMPUTE, compute)};
    return LOOK_UP(names, stage);
}

const char *wt_argument_name(uint64_t type, int argument)
{
    static const char *const letters[] = {"a", "b", "c", "d"};
    return type && type < G_N_ELEMENTS(types) ? types[type].arguments[argument] : letters[argument];
}

const char *wt_event_detail(const struct wt_event *event)
{
    switch (event->type) {
    case WTRACE_REQUIRED_COMPILE:
    case WTRACE_SPECULATIVE_COMPILE:
        return wt_stage_name(event->pipeline_hash);
    case WTRACE_ROUTE_TRANSITION:
        return wt_route_name(event->b);
    case WTRACE_FINISH:
        return wt_finish_name(event->a);
    case WTRACE_SHORTAGE:
        return wt_shortage_name(event->a);
    case WTRACE_PIPELINE_SUBMIT:
        return wt_submit_name(event->a);
    default:
        return NULL;
    }
}

int wt_event_builds_pipeline(uint64_t type)
{
    return type == WTRACE_PIPELINE_CREATION || type == WTRACE_WARM_MODULE ||
           type == WTRACE_LAYOUT_CREATION || type == WTRACE_RENDER_PASS;
}

static struct wt_interval stamps_of(const struct wt_event *event)
{
    if (event->type == WTRACE_REQUIRED_COMPILE)
        return (struct wt_interval){event->a ? event->a : event->b, event->d};
    if (event->type == WTRACE_COMPLETION_BATCH)
        return (struct wt_interval){event->b, event->c};
    if (event->type == WTRACE_COMPLETION_ADOPTION || wt_event_builds_pipeline(event->type))
        return (struct wt_interval){event->a, event->b};
    return (struct wt_interval){0};
}

struct wt_interval wt_event_interval(const struct wt_event *event)
{
    if (event->type == WTRACE_FINISH) { /* it has durations, and is logged when they are over */
        uint64_t us = wt_sane_us(event->b) + wt_sane_us(event->c);
        uint64_t start = event->time_us > us ? event->time_us - us : 0;
        return (struct wt_interval){start, start + us};
    }
    struct wt_interval stamps = stamps_of(event);
    return wt_elapsed_us(stamps.start_us, stamps.end_us) ? stamps : (struct wt_interval){0};
}

static int is_bad(uint64_t from, uint64_t to)
{
    return from != to && !wt_elapsed_us(from, to);
}

int wt_event_has_bad_time(const struct wt_event *event)
{
    if (event->type == WTRACE_FINISH)
        return event->b > WT_MAX_EVENT_US || event->c > WT_MAX_EVENT_US;
    struct wt_interval stamps = stamps_of(event);
    int is_job = event->type == WTRACE_REQUIRED_COMPILE ||
                 event->type == WTRACE_SPECULATIVE_COMPILE ||
                 event->type == WTRACE_PIPELINE_ADOPTION;
    return is_bad(stamps.start_us, stamps.end_us) ||
           (is_job && ((event->a && is_bad(event->a, event->b)) || is_bad(event->b, event->c)));
}
