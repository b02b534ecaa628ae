/* Has `wtrace why` judge each finished excerpt, beside the drain and with the caller's rights. So
 * the log says what the reader will say, and root parses no file that others can change. */
#ifndef WT_LOADER_RECORDER_VERDICTS_H
#define WT_LOADER_RECORDER_VERDICTS_H

#include <glib.h>
#include <json.h>

#include "loader/sinks/entry.h"

struct wt_judged_excerpt {
    char **traces;     /* its files */
    size_t main_trace; /* that of the loop which had the incident */
    struct wt_ctx_capture target;
    struct wt_incident incident;
    json_object *why; /* what `why --json` gave, or NULL */
};

struct wt_verdicts {
    GThreadPool *pool;
    GAsyncQueue *done;
};

void wt_verdicts_open(struct wt_verdicts *verdicts);

/* Takes what `excerpt` points to. */
void wt_verdicts_ask(struct wt_verdicts *verdicts, const struct wt_judged_excerpt *excerpt);

/* Visits and frees those that are ready; with `is_last` all, and closes. */
void wt_verdicts_collect(struct wt_verdicts *verdicts, bool is_last,
                         void (*visit)(const struct wt_judged_excerpt *excerpt, void *context),
                         void *context);

#endif
