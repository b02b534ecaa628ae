#include "analysis/evidence.h"

#include <math.h>
#include <string.h>

#include "format/rows.h"

#define SUMMED_OVER_NS WT_SECOND /* a record of sums covers about the second before it */
#define FULL_SHARE 0.9           /* of a memory limit */

static void add_thread(struct wt_evidence *evidence, const struct wt_ctx_thread *more)
{
    struct wt_thread_time *thread = WT_GET(&evidence->threads, struct wt_thread_time, more->tid);
    thread->tid = more->tid;
    thread->is_loop |= more->is_loop != 0;
    if (!thread->name || strcmp(thread->name, more->comm) != 0)
        thread->name = wt_keep_text(&evidence->definitions, more->comm);
    for (int state = 0; state < WT_MAX_CAUSES; state++)
        thread->ms[state] += wt_to_ms(more->state_ns[state]);
    thread->runnable_ms = thread->ms[WT_CAUSE_ON_CPU] + thread->ms[WT_CAUSE_RUN_QUEUE] +
                          thread->ms[WT_CAUSE_CPU_THROTTLED];
}

static void add_rival(struct wt_evidence *evidence, const struct wt_ctx_rival *more)
{
    struct wt_rival_time *rival =
        WT_GET(&evidence->rivals, struct wt_rival_time, wt_text_key(more->comm, more->pid));
    if (!rival->name)
        rival->name = wt_keep_text(&evidence->definitions, more->comm);
    rival->pid = more->pid;
    rival->is_own = more->own;
    rival->loop_ms += wt_to_ms(more->loop_ns);
    rival->others_ms += wt_to_ms(more->others_ns);
}

static void add_file(struct wt_evidence *evidence, const struct wt_ctx_fault_file *more)
{
    struct wt_file_time *file =
        WT_GET(&evidence->files, struct wt_file_time, wt_text_key(more->path, 0));
    if (!file->path && *more->path)
        file->path = wt_keep_text(&evidence->definitions, more->path);
    file->major += (double)more->major;
    file->minor += (double)more->minor;
    file->ms += wt_to_ms(more->fault_ns);
    file->disk_bytes += (double)more->disk_bytes;
    file->size = (double)more->size;
}

static void add_limits(struct wt_ctx_limits *kept, const struct wt_ctx_limits *now)
{
    if (now->quota_us && now->period_us &&
        (!kept->quota_us || (double)now->quota_us / (double)now->period_us <
                                (double)kept->quota_us / (double)kept->period_us)) {
        kept->quota_us = now->quota_us;
        kept->period_us = now->period_us;
    }
    if (now->allowed_cpus && (!kept->allowed_cpus || now->allowed_cpus < kept->allowed_cpus)) {
        kept->allowed_cpus = now->allowed_cpus;
        kept->online_cpus = now->online_cpus;
        memcpy(kept->affinity, now->affinity, sizeof kept->affinity);
    }
}

static void add_memory(struct wt_memory *kept, const struct wt_ctx_memory *now)
{
    bool is_full = now->limit && (double)now->used >= FULL_SHARE * (double)now->limit;
    if (is_full || now->oom_killed || !kept->was_full)
        kept->limit = (double)now->limit;
    kept->anonymous = fmax(kept->anonymous, (double)now->anonymous);
    kept->was_full |= is_full;
    kept->oom_killed |= now->oom_killed != 0;
}

static void add_span(struct wt_evidence *evidence, const struct wt_ctx_span *span)
{
    evidence->first_end_ns = evidence->last_end_ns ? evidence->first_end_ns : span->end_ns;
    evidence->last_end_ns = MAX(evidence->last_end_ns, span->end_ns);
    if (span->kind == WT_SPAN_FRAME)
        WT_ADD(&evidence->frame_ms, double) =
            fmax((double)wt_frame_us(span->start_ns, span->end_ns) / 1e3 -
                     wt_to_ms(span->usage.held_ns[WT_CAUSE_IDLE]),
                 0);
    if (span->kind == WT_SPAN_WINDOW &&
        wt_range_overlaps(evidence->range, span->start_ns, span->end_ns)) {
        if (!evidence->past_windows)
            evidence->first_window = span->number;
        evidence->past_windows = span->number + 1;
    }
    for (const struct wt_path_part *part = span->parts; part < span->parts + span->n_parts;
         part++) {
        const struct wt_culprit *culprit =
            part->stack ? NULL : wt_find_culprit(&evidence->definitions, part->culprit);
        if (culprit && !culprit->task->is_own && span->kind != WT_SPAN_PROMPT &&
            (culprit->counts_as == WT_CAUSE_ON_CPU || culprit->counts_as == WT_CAUSE_SLEEP))
            evidence->outside_ms += part->us / 1e3;
    }
}

static void add_sums(struct wt_evidence *evidence, const struct wt_ctx_record *record)
{
    uint64_t time_ns = record->thread.time_ns; /* each of these begins with its time */
    if (!wt_range_overlaps(evidence->range, time_ns - MIN(time_ns, SUMMED_OVER_NS), time_ns))
        return;
    if (record->kind == WT_CTX_THREAD) {
        add_thread(evidence, &record->thread);
    } else if (record->kind == WT_CTX_RIVAL) {
        add_rival(evidence, &record->rival);
    } else if (record->kind == WT_CTX_FAULT_FILE) {
        add_file(evidence, &record->fault_file);
    } else if (record->kind == WT_CTX_MEMORY) {
        add_memory(&evidence->memory, &record->memory);
    } else {
        evidence->cpus_ms += wt_to_ms(record->cpus.total_ns);
        evidence->idle_cpus_ms += wt_to_ms(record->cpus.idle_ns);
    }
}

static void add_note(struct wt_evidence *evidence, const char *text)
{
    const char **note = WT_GET(&evidence->notes, const char *, wt_text_key(text, 0));
    if (!*note)
        *note = wt_keep_text(&evidence->definitions, text);
}

void wt_evidence_add_request(struct wt_evidence *evidence, const struct wt_ctx_request *request)
{
    struct wt_ctx_request *kept = WT_GET(&evidence->requests, struct wt_ctx_request,
                                         request->id * 0x9e3779b97f4a7c15 ^ request->start_ns);
    evidence->drafted += (double)request->drafted - kept->drafted;
    evidence->accepted += (double)request->accepted - kept->accepted;
    evidence->is_batched |= (request->flags & WT_REQUEST_BATCHED) != 0;
    *kept = *request;
}

void wt_evidence_add(struct wt_evidence *evidence, const struct wt_ctx_record *record)
{
    switch (record->kind) {
    case WT_CTX_CAPTURE:
        if (!evidence->present ||
            (!evidence->last_end_ns &&
             record->capture.trace_kind ==
                 evidence->capture.trace_kind)) /* a later one corrects a guess, before any span */
            evidence->capture = record->capture;
        evidence->present = true;
        break;
    case WT_CTX_COUNTS:
        evidence->counts = record->counts;
        break;
    case WT_CTX_SPAN:
        add_span(evidence, &record->span);
        break;
    case WT_CTX_COMPILE:
        WT_ADD(&evidence->compiles, struct wt_ctx_compile) = record->compile;
        break;
    case WT_CTX_THREAD:
    case WT_CTX_RIVAL:
    case WT_CTX_FAULT_FILE:
    case WT_CTX_MEMORY:
    case WT_CTX_CPUS:
        add_sums(evidence, record);
        break;
    case WT_CTX_LIMITS:
        if (record->limits.time_ns <= evidence->range.to_ns)
            add_limits(&evidence->limits, &record->limits);
        break;
    case WT_CTX_HANG:
        if (record->hang.start_ns <= evidence->range.to_ns)
            *WT_GET(&evidence->hangs, struct wt_ctx_hang, record->hang.start_ns) = record->hang;
        break;
    case WT_CTX_REQUEST:
        wt_evidence_add_request(evidence, &record->request);
        break;
    case WT_CTX_LOAD:
        WT_ADD(&evidence->loads, struct wt_ctx_load) = record->load;
        break;
    case WT_CTX_GAP:
        if (wt_range_overlaps(evidence->range, record->gap.start_ns, record->gap.end_ns))
            *WT_GET(&evidence->gaps, struct wt_ctx_gap, record->gap.start_ns) = record->gap;
        break;
    case WT_CTX_NOTE:
        add_note(evidence, record->note.text);
        break;
    default:
        wt_define(&evidence->definitions, record);
    }
}

void wt_evidence_free(struct wt_evidence *evidence)
{
    wt_definitions_free(&evidence->definitions);
    wt_map_free(&evidence->threads);
    wt_map_free(&evidence->rivals);
    wt_map_free(&evidence->files);
    wt_map_free(&evidence->hangs);
    wt_map_free(&evidence->notes);
    wt_map_free(&evidence->gaps);
    wt_map_free(&evidence->requests);
    wt_array_free(&evidence->loads);
    wt_array_free(&evidence->compiles);
    wt_array_free(&evidence->frame_ms);
    *evidence = (struct wt_evidence){.range = evidence->range};
}

bool wt_is_from_adapter(const struct wt_evidence *evidence)
{
    return !strcmp(evidence->capture.source, "llama.cpp") ||
           !strcmp(evidence->capture.source, "ollama");
}

static double ms_of(const struct wt_ctx_gap *gap)
{
    return gap ? wt_to_ms(gap->end_ns - MIN(gap->start_ns, gap->end_ns)) : -1;
}

struct wt_blind_time wt_blind_time(const struct wt_evidence *evidence)
{
    struct wt_blind_time blind = {0};
    WT_EACH_VALUE (const struct wt_ctx_gap, gap, &evidence->gaps) {
        blind.count++;
        blind.ms += ms_of(gap);
        blind.may_hide_a_span |= gap->has_loop || !gap->pid;
        blind.loops_ms += gap->has_loop ? ms_of(gap) : 0;
        blind.longest = ms_of(gap) > ms_of(blind.longest) ? gap : blind.longest;
    }
    return blind;
}

const char *wt_thread_name(const struct wt_evidence *evidence, uint32_t tid)
{
    const struct wt_thread_time *thread = wt_map_find(&evidence->threads, tid);
    return thread ? thread->name : "";
}

double wt_unix_seconds(const struct wt_evidence *evidence, uint64_t time_ns)
{
    const struct wt_ctx_capture *capture = &evidence->capture;
    if (!capture->start_unix_ns || !time_ns)
        return NAN;
    return ((double)capture->start_unix_ns + (double)(int64_t)(time_ns - capture->start_ns)) / 1e9;
}
