/* A frame's longest events, and shaders, as text and as JSON. */
#ifndef WT_READER_FRAMES_ITEMS_H
#define WT_READER_FRAMES_ITEMS_H

#include "analysis/frames/stats.h"
#include "reader/output/json.h"

#define WT_LABEL_MAX 96

/* Such as "required_compile fragment 9f3c11d2a07be401". */
const char *wt_format_item(char out[static WT_LABEL_MAX], const struct wt_event *event);
#define WT_ITEM_LABEL(event) wt_format_item((char[WT_LABEL_MAX]){0}, event)

/* Up to `most` lines such as "38.00 ms in required_compile ..., draw 37". */
void wt_print_items(FILE *out, const struct wt_digest *digest, size_t most);

void wt_put_digest(json_object *object, const struct wt_digest *digest);
void wt_put_shader(json_object *object, const struct wt_shader *shader);

#endif
