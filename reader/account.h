/* Divides one span's wall time among causes. Pure: `wtrace why` and the live view share it. */
#ifndef WT_READER_ACCOUNT_H
#define WT_READER_ACCOUNT_H

#include "format/ctx.h"

#define WT_CAUSES(X)                        \
    X(ON_CPU, on_cpu)                       \
    X(RUN_QUEUE, run_queue)                 \
    X(CPU_THROTTLED, cpu_throttled)         \
    X(DISK, disk)                           \
    X(PAGE_FAULT, page_fault)               \
    X(LOCK, lock)                           \
    X(SLEEP, sleep)                         \
    X(STOPPED, stopped)                     \
    X(SHADER_COMPILE, shader_compile)       \
    X(COMPILE_QUEUE, compile_queue)         \
    X(PIPELINE_CREATION, pipeline_creation) \
    X(GPU_WAIT, gpu_wait)                   \
    X(PACING, pacing)                       \
    X(UNEXPLAINED, unexplained)

#define WT_CAUSE_ENUM_(NAME, name) WT_CAUSE_##NAME,
enum wt_cause {
    WT_CAUSES(WT_CAUSE_ENUM_) WT_N_CAUSES
};

/* The causes add up to the span's wall time. */
struct wt_account {
    double ms[WT_N_CAUSES];
};

const char *wt_cause_name(enum wt_cause cause);
const char *wt_state_name(uint32_t state); /* "unknown" past WT_N_STATES */
const char *wt_span_name(uint32_t kind);

/* Over all causes. */
double wt_account_ms(const struct wt_account *account);
void wt_account_add(struct wt_account *sum, const struct wt_account *more);

/* `typical_ms` is the median length of the capture's frames, and is not used for other spans:
 * sleep that does not make a frame longer than that is a frame limiter. A span without
 * WT_SPAN_HAS_USAGE gets its declared time, and the rest is unexplained. Any bytes are safe. */
struct wt_account wt_account_span(const struct wt_ctx_span *span, double typical_ms);

#endif
