/* The processes of a family that have something to trace, with the sources attached to each. */
#ifndef WT_LOADER_TARGETS_H
#define WT_LOADER_TARGETS_H

#include "loader/probes/survey.h"
#include "loader/process/target.h"

#define WT_NOT_A_TARGET 0xffff

struct wt_traced {
    struct wt_target target;
    struct wt_survey survey;
    struct wt_links links;
    pid_t attached_to[WT_MAX_FINDS]; /* for each find, the thread that its probes hang on; or 0 */
    size_t handled;                  /* of the finds */
    uint64_t cpu_before_ns;          /* that it had used when we came */
    bool is_new;                     /* it began during the capture */
    bool is_a_copy;                  /* it has forked, and run no other program */
    bool has_ended;
};

struct wt_targets {
    const struct wt_programs *programs;
    const struct wt_options *options;
    struct wt_traced *all[WT_MAX_PROCESSES]; /* as BPF numbers them */
    size_t next;                             /* where the search for a free one begins */
    struct wt_outlet outlet;
    GHashTable *loaded; /* each source's state */
    GThreadPool *detacher;
    uint64_t offset_ns; /* from our clock to the first target's */
    uint32_t online_cpus;
    bool has_clock;
    char refusal[512]; /* the latest reason why something is not traced */
};

void wt_targets_init(struct wt_targets *targets, const struct wt_programs *programs,
                     const struct wt_options *options);

/* Stamps are on the clock with that offset from the kernel's; by default, the first target's. */
void wt_targets_use_clock_of(struct wt_targets *targets, uint64_t offset_ns);

struct wt_update {
    uint32_t index;            /* or WT_NOT_A_TARGET */
    uint64_t unprobed_from_ns; /* since when it has had probes that we had not found; or 0 */
    size_t first_new;          /* the first of its finds that this is about */
    bool failed;               /* an attach did, and has said why */
};

/* Looks for probes in what a process has mapped, and attaches to those that are new. */
struct wt_update wt_targets_update(struct wt_targets *targets, const struct wt_news *news);

/* Of a living process, or WT_NOT_A_TARGET. */
uint32_t wt_index_of_pid(const struct wt_targets *targets, pid_t pid);

/* Closes the loops that a process had opened before a time on our clock. */
void wt_targets_close_loops(const struct wt_targets *targets, uint32_t process, uint64_t before_ns);

/* Lets go of a process that has ended, once the ring holds nothing more of it. */
void wt_targets_remove(struct wt_targets *targets, uint32_t process);

/* Hands a message to the source that sent it. */
void wt_targets_take(const struct wt_targets *targets, const struct wt_adapter_message *message);

/* Runs each source's tick. */
void wt_targets_tick(const struct wt_targets *targets, bool ending);

/* Moves all links into `links`, for the caller to detach before it frees the targets. */
void wt_targets_give_links(struct wt_targets *targets, struct wt_links *links);
void wt_targets_free(struct wt_targets *targets);

/* By the id that the scheduler has; WT_NOT_A_TARGET for any other process. */
uint32_t wt_target_index(const struct wt_targets *targets, uint32_t tgid);

/* NULL once its process has been removed. */
const struct wt_probes *wt_probes_of(const struct wt_targets *targets, uint32_t cookie);

/* The time on the targets' clock. */
uint64_t wt_targets_now(const struct wt_targets *targets);

#endif
