/* The excerpts on disk: their names, and the cap on their size. In a folder of incidents a list of
 * what we wrote outlasts the tracer, so that the next one deletes those files and no others. */
#ifndef WT_LOADER_RECORDER_STORE_H
#define WT_LOADER_RECORDER_STORE_H

#include <glib.h>

#include "format/ctx.h"
#include "loader/options.h"

struct wt_store {
    const struct wt_options *options;
    char *list_path; /* NULL unless it is a folder */
    GString *list; /* a line for each file: whether it begins an excerpt, its inode, size, time and
                      name */
    uint32_t named;
};

/* Makes the folder, and says why if it cannot be written. */
int wt_store_check(const struct wt_options *options);

void wt_store_open(struct wt_store *store, const struct wt_options *options);
void wt_store_close(struct wt_store *store);

/* The path for an excerpt of that target and time. The caller frees it. */
char *wt_store_name(struct wt_store *store, const struct wt_ctx_capture *target, uint64_t time_ns);

/* Takes in the traces of a finished excerpt, and deletes older excerpts while there is too much. */
void wt_store_keep(struct wt_store *store, char **traces);

#endif
