/* What a capture's context records say of the process and its surroundings, summed. Spans, off-CPU
 * stretches and samples are too many to keep: whoever needs them replays the stream. */
#ifndef WT_ANALYSIS_EVIDENCE_H
#define WT_ANALYSIS_EVIDENCE_H

#include "analysis/definitions.h"

/* A stretch of the target's clock. */
struct wt_range {
    uint64_t from_ns, to_ns;
};

#define WT_ALL_TIME ((struct wt_range){0, UINT64_MAX})

static inline bool wt_range_overlaps(struct wt_range range, uint64_t start_ns, uint64_t end_ns)
{
    return end_ns >= range.from_ns && start_ns <= range.to_ns;
}

static inline bool wt_range_is_all(struct wt_range range)
{
    return !range.from_ns && range.to_ns == UINT64_MAX;
}

/* The structs that begin with a double are listed by it, largest first. */
struct wt_thread_time {
    double runnable_ms;
    uint32_t tid;
    bool is_loop;
    const char *name;
    double ms[WT_MAX_CAUSES];
};

struct wt_rival_time {
    double ms; /* the part of the next two that held the loop up */
    double loop_ms, others_ms;
    uint32_t pid;
    bool is_own;
    const char *name;
};

struct wt_file_time {
    double ms, major, minor, disk_bytes, size;
    const char *path; /* NULL for anonymous memory */
};

struct wt_memory {
    double limit, anonymous; /* bytes; the limit is 0 for none */
    bool was_full, oom_killed;
};

struct wt_evidence {
    bool present;          /* there is a context; if not, the rest is zeros */
    struct wt_range range; /* what was summed */
    struct wt_ctx_capture capture;
    struct wt_ctx_counts counts;
    struct wt_definitions definitions;
    struct wt_map threads;       /* struct wt_thread_time, by tid */
    struct wt_map rivals;        /* struct wt_rival_time */
    struct wt_map files;         /* struct wt_file_time */
    struct wt_map hangs;         /* struct wt_ctx_hang: the last report of each */
    struct wt_map requests;      /* struct wt_ctx_request, also those outside the range */
    double drafted, accepted;    /* over those */
    bool is_batched;             /* some of them shared a window */
    GArray *loads;               /* struct wt_ctx_load */
    struct wt_map gaps;          /* struct wt_ctx_gap */
    struct wt_map notes;         /* const char *, each once */
    struct wt_ctx_limits limits; /* the tightest quota and the fewest CPUs that there were */
    struct wt_memory memory;
    double cpus_ms, idle_cpus_ms; /* over the whole machine */
    GArray *compiles;             /* struct wt_ctx_compile */
    GArray *frame_ms;  /* double: every frame of the capture, in order, less its idle time */
    double outside_ms; /* of the critical paths, what other processes worked or slept */
    uint64_t first_end_ns, last_end_ns;  /* of any span */
    uint64_t first_window, past_windows; /* the records' indexes in the range */
};

/* `evidence` starts zeroed but for its range. */
void wt_evidence_add(struct wt_evidence *evidence, const struct wt_ctx_record *record);
void wt_evidence_add_request(struct wt_evidence *evidence, const struct wt_ctx_request *request);
void wt_evidence_free(struct wt_evidence *evidence);

/* Whether the windows are those of llama.cpp or Ollama, whose phases and flags we know. */
bool wt_is_from_adapter(const struct wt_evidence *evidence);

/* The capture's gaps, summed. */
struct wt_blind_time {
    double count, ms;
    double loops_ms;      /* in processes that went on to windows or frames */
    bool may_hide_a_span; /* one is in such a process, or may have been in any */
    const struct wt_ctx_gap *longest;
};
struct wt_blind_time wt_blind_time(const struct wt_evidence *evidence);

/* Empty if it is not known. */
const char *wt_thread_name(const struct wt_evidence *evidence, uint32_t tid);

/* A stamp as seconds on the wall clock; NaN if that is not known. */
double wt_unix_seconds(const struct wt_evidence *evidence, uint64_t time_ns);

#endif
