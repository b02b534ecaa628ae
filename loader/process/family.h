/* The processes that a capture follows: one with all that descend from it, now and later, also once
 * their parents have exited; or those of a cgroup, or of the machine. The kernel's events tell of
 * each fork, exec and new mapping of code. Times are on the tracer's clock. */
#ifndef WT_LOADER_PROCESS_FAMILY_H
#define WT_LOADER_PROCESS_FAMILY_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Code that was mapped. It may be gone again. */
struct wt_mapped {
    uint64_t time_ns, start, end, dev, ino;
    char path[256];
};

enum wt_probed {
    WT_NOT_PROBED,
    WT_PROBED,
    WT_PROBED_IN_ITS_OWN_CODE /* which a child may run between its fork and an exec */
};

/* What a process has done since it was last looked at. A time is 0 for what it has not done. */
struct wt_news {
    pid_t pid;
    bool is_new;              /* it began after the family was opened */
    enum wt_probed inherited; /* from its parent */
    uint64_t fork_ns, exec_ns;
    GArray *mapped;     /* struct wt_mapped */
    uint64_t polled_ns; /* what it has mapped since is not among them yet */
};

struct wt_family {
    pid_t root;          /* 0 for a cgroup or the machine */
    char *cgroup;        /* its folder, or NULL */
    GHashTable *members; /* by pid; without a root, only those that have probes or news */
    GHashTable *listed;  /* the cgroup's pids, when we last looked */
    GArray *events;
    struct perf_buffer *buffer;
    int map_fd;
    uint64_t polled_ns, listed_ns;
    uint64_t missed_from_ns;  /* when events were lost since the last poll, or 0 */
    uint64_t awaited_from_ns; /* since when it may have had the probes that were waited for, or 0 */
    bool has_waiting_child;   /* poll again in WT_CHILD_WAIT_MS */
    bool (*is_plain)(pid_t pid, const struct wt_mapped *file); /* known to have no probes */
};

/* A child that has only forked is news after this long, since most run another program at once. */
#define WT_CHILD_WAIT_MS 10

/* `root`, or else `cgroup` and `is_plain`, are set. Says why on failure. Close it either way. */
int wt_family_open(struct wt_family *family);
void wt_family_close(struct wt_family *family);

/* Readable when there may be news. */
int wt_family_fd(const struct wt_family *family);

/* Visits each member that has news. With `is_tick` it lets go of the dead. Returns whether there
 * were events, and none of them was of a member. */
typedef enum wt_probed wt_news_visitor(const struct wt_news *news, void *context);
bool wt_family_poll(struct wt_family *family, bool is_tick, wt_news_visitor *visit, void *context);

/* Makes every member news again; or one, if it is a member. */
void wt_family_review(struct wt_family *family);
bool wt_family_review_one(struct wt_family *family, pid_t pid);

bool wt_family_is_alive(const struct wt_family *family);

/* Whether one process descends from another, as far as /proc shows. */
bool wt_descends_from(pid_t pid, pid_t ancestor);

#endif
