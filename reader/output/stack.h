/* Stacks as text and as JSON. */
#ifndef WT_READER_OUTPUT_STACK_H
#define WT_READER_OUTPUT_STACK_H

#include "analysis/definitions.h"
#include "reader/output/json.h"

#define WT_LOCATION_MAX 1024

/* "function (module)"; or with `by_line`, "function (file:line)" where that is known. NULL for a
 * NULL location. */
const char *wt_format_location(char out[static WT_LOCATION_MAX], const struct wt_location *at,
                               bool by_line);

#define WT_IN_MODULE(at) wt_format_location((char[WT_LOCATION_MAX]){0}, at, false)
#define WT_AT_LINE(at) wt_format_location((char[WT_LOCATION_MAX]){0}, at, true)

/* Puts `stack`, from the innermost frame; `sources`, the "file:line" or null of each; and `where`.
 */
void wt_put_stack(json_object *object, struct wt_stack stack);

/* Its first few frames, indented. */
void wt_print_stack(FILE *out, struct wt_stack stack);

#endif
