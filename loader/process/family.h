/* A process and all that descend from it, now and later, also once their parents have exited. The
 * kernel's events tell of each fork, exec and new mapping of code. */
#ifndef WT_LOADER_PROCESS_FAMILY_H
#define WT_LOADER_PROCESS_FAMILY_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum wt_family_news {
    WT_NEWS_MAPPED = 1, /* it has new code, or has not been looked at yet */
    WT_NEWS_EXEC = 2,
    WT_NEWS_BORN = 4 /* since the family was opened */
};

struct wt_family {
    pid_t root;
    GHashTable *members; /* by pid */
    GArray *events;
    struct perf_buffer *buffer;
    int map_fd;
    bool missed_events;
};

/* Says why on failure. Close it either way. */
int wt_family_open(struct wt_family *family, pid_t root);
void wt_family_close(struct wt_family *family);

/* Readable when there may be news. */
int wt_family_fd(const struct wt_family *family);

/* Visits each member that has news, a set of enum wt_family_news. A child that has only forked is
 * news once it has lived through a call with `is_tick`, since most run another program at once. */
typedef void wt_news_visitor(pid_t pid, unsigned news, uint64_t exec_ns, void *context);
void wt_family_poll(struct wt_family *family, bool is_tick, wt_news_visitor *visit, void *context);

/* Makes every member news again. */
void wt_family_review(struct wt_family *family);

bool wt_family_is_alive(const struct wt_family *family);

/* Whether one process descends from another, as far as /proc shows. */
bool wt_descends_from(pid_t pid, pid_t ancestor);

#endif
