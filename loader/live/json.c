/* The lines as JSON, one object each. docs/monitoring.md lists the keys. */
#include <math.h>
#include <stdio.h>

#include "format/printable.h"
#include "loader/clock.h"
#include "loader/live/lines.h"

static void put_number(json_object *line, const char *key, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    snprintf(text, sizeof text, "%.14g", round(value * 1e3) / 1e3);
    json_object_object_add(line, key,
                           isfinite(value) ? json_object_new_double_s(value, text) : NULL);
}

static void put_text(json_object *line, const char *key, const char *text)
{
    json_object_object_add(
        line, key, text && *text ? json_object_new_string(WT_PRINTABLE(text, SIZE_MAX)) : NULL);
}

static json_object *begin(const char *event, const struct wt_ctx_capture *target, uint64_t time_ns)
{
    json_object *line = json_object_new_object();
    bool is_known = target && target->pid;
    uint64_t unix_ns =
        is_known ? target->start_unix_ns + time_ns - target->start_ns : wt_clock_ns(CLOCK_REALTIME);
    put_text(line, "event", event);
    put_number(line, "unix_s", (double)unix_ns / 1e9);
    put_text(line, "target", is_known ? target->comm : NULL);
    put_text(line, "unit", is_known ? target->unit : NULL);
    put_number(line, "pid", is_known ? (double)target->pid : NAN);
    return line;
}

static json_object *begin_of_loop(const char *event, const struct wt_line_origin *origin)
{
    json_object *line = begin(event, origin->target, origin->time_ns);
    put_number(line, "loop", origin->target ? (double)origin->loop + 1 : NAN);
    return line;
}

static void end(json_object *line)
{
    puts(json_object_to_json_string_ext(line,
                                        JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE));
    json_object_put(line);
}

static void put_causes(json_object *line, const struct wt_account *account)
{
    json_object *causes = account ? json_object_new_object() : NULL;
    uint32_t order[WT_MAX_CAUSES], count = account ? wt_rank_causes(account, order) : 0;
    for (uint32_t i = 0; i < count; i++)
        put_number(causes, wt_cause(order[i])->name, account->ms[order[i]]);
    json_object_object_add(line, "causes_ms", causes);
}

static void print_second(const struct wt_line_origin *origin, const struct wt_second *second)
{
    json_object *line = begin_of_loop("second", origin);
    bool of_frames = origin->target && origin->target->trace_kind == WT_TRACE_ROWS;
    put_number(line, "seconds", second->seconds);
    put_number(line, of_frames ? "frames" : "windows", (double)second->spans);
    put_number(line, "tokens", of_frames ? NAN : (double)second->tokens);
    put_number(line, "p50_ms", second->p50_ms);
    put_number(line, "p99_ms", second->p99_ms);
    put_number(line, "prompt_ms", second->prompt_ms);
    put_number(line, "outliers", (double)second->outliers);
    put_number(line, "lost", (double)second->lost);
    put_causes(line, second->has_causes ? &second->account : NULL);
    end(line);
}

static void put_blame(json_object *line, const struct wt_blame *blame)
{
    json_object *culprit = blame ? json_object_new_object() : NULL;
    json_object_object_add(line, "culprit", culprit);
    if (!blame)
        return;
    const struct wt_task *task = wt_blamed_task(blame->culprit);
    put_text(culprit, "cause", wt_cause(blame->culprit->cause)->name);
    put_text(culprit, "process", task->process);
    put_number(culprit, "pid", task->pid);
    put_text(culprit, "thread", task->thread);
    put_text(culprit, "function",
             !blame->culprit->by && blame->function.at ? blame->function.at->function : NULL);
}

static void print_outlier(const struct wt_line_origin *origin, const struct wt_outlier *outlier)
{
    json_object *line = begin_of_loop("outlier", origin);
    if (outlier->window) {
        put_number(line, "req", outlier->window->req);
        put_number(line, "win", outlier->window->win);
        put_text(line, "phase", outlier->phase);
    } else {
        put_number(line, "frame", (double)outlier->span->number);
    }
    put_number(line, "ms", wt_to_ms(wt_span_ns(outlier->span)));
    put_causes(line, outlier->account);
    put_blame(line, outlier->blame);
    end(line);
}

static void print_hang(const struct wt_line_origin *origin, const struct wt_ctx_hang *hang)
{
    json_object *line = begin_of_loop("hang", origin);
    put_number(line, "ms", wt_to_ms(hang->time_ns - hang->start_ns));
    put_text(line, "state", wt_state_name(hang->state));
    end(line);
}

static void print_incident(const struct wt_judged_excerpt *excerpt)
{
    static const char *const taken[] = {"verdict", "healthy", "cause"};
    json_object *line = begin("incident", &excerpt->target, excerpt->incident.start_ns);
    put_text(line, "file", excerpt->traces[excerpt->main_trace]);
    put_text(line, "reason", excerpt->incident.reason);
    for (size_t i = 0; i < G_N_ELEMENTS(taken); i++)
        json_object_object_add(line, taken[i],
                               json_object_get(json_object_object_get(excerpt->why, taken[i])));
    end(line);
}

const struct wt_lines wt_json_lines = {print_second, print_outlier, print_hang, print_incident};
