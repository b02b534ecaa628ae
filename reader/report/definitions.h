/* The page's tables of culprits, stacks and zones. Each is added at its first use. */
#ifndef WT_READER_REPORT_DEFINITIONS_H
#define WT_READER_REPORT_DEFINITIONS_H

#include "analysis/definitions.h"
#include "reader/output/json.h"

struct wt_page_table {
    json_object *rows;
    struct wt_map indexes;
};

struct wt_page_definitions {
    const struct wt_definitions *of;
    struct wt_page_table culprits, stacks, frames, zones;
};

struct wt_page_definitions wt_put_definitions(json_object *run, const struct wt_definitions *of);
void wt_page_definitions_free(struct wt_page_definitions *definitions);

/* These take an id of the capture's, and give an index in the table; -1 if it was never defined. */
int64_t wt_culprit_index(struct wt_page_definitions *definitions, uint32_t id);
int64_t wt_stack_index(struct wt_page_definitions *definitions, uint32_t id);
int64_t wt_zone_index(struct wt_page_definitions *definitions, uint32_t id);

#endif
