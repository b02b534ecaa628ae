/* Text from a JSON tree. In a template, {path} is the value there, and "unknown" for null
 * unless it ends in ?other text. {path:style} shows a number:
 *
 *   0 to 9  with that many decimals      n   a figure or a whole number; + gives it a sign
 *   f       a figure: two decimals, more under 0.1, none from 1000
 *   %       a fraction as a percentage   ms  microseconds as milliseconds
 *   B       bytes with a unit            s   "s" unless the number is 1
 */
#ifndef WT_READER_OUTPUT_SAY_H
#define WT_READER_OUTPUT_SAY_H

#include "reader/output/json.h"

void wt_say(FILE *out, json_object *values, const char *template);

/* A table's columns end with a zeroed one. A heading that begins with < is aligned left. */
struct wt_column {
    const char *heading, *template;
};

/* Prints up to `most` of `rows` after a blank line and a title; nothing if there are none. */
void wt_say_table(FILE *out, const char *title, json_object *rows, const struct wt_column *columns,
                  size_t most);

/* Prints each item of an array through a template. */
void wt_say_each(FILE *out, json_object *items, const char *template, size_t most);

/* Text in the making: write to `out`, and take the result as a JSON string. */
struct wt_draft {
    FILE *out;
    char *text;
    size_t size;
};

FILE *wt_draft_begin(struct wt_draft *draft);
json_object *wt_draft_end(struct wt_draft *draft);

/* One template as a JSON string. */
json_object *wt_sentence(json_object *values, const char *template);

#endif
