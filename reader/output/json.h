/* Every command's result is a JSON tree, and its text and its page are made from that tree.
 * A path is keys joined by dots, with numbers for array items. What is not known is null in the
 * tree and NaN as a number. The tree owns what is put into it. */
#ifndef WT_READER_OUTPUT_JSON_H
#define WT_READER_OUTPUT_JSON_H

#include <json.h>
#include <stdint.h>
#include <stdio.h>

#include "reader/base/vec.h"

json_object *wt_object(void);
json_object *wt_array(void);
json_object *wt_number(double value);
json_object *wt_text(const char *text, size_t length); /* made printable; it stops at a NUL */
json_object *wt_strings(const struct wt_vec *strings);

/* These make the objects on the way. wt_put() returns `value`. */
json_object *wt_put(json_object *object, const char *path, json_object *value);
void wt_put_number(json_object *object, const char *path, double value);
void wt_put_count(json_object *object, const char *path, uint64_t value);
void wt_put_flag(json_object *object, const char *path, int value);
void wt_put_text(json_object *object, const char *path, const char *text);
void wt_put_hash(json_object *object, const char *path, uint64_t hash);

void wt_append(json_object *array, json_object *value);
json_object *wt_append_object(json_object *array);

/* Where there is nothing, these give NULL, NaN, "", 0 and 0. */
json_object *wt_get(json_object *object, const char *path);
double wt_get_number(json_object *object, const char *path);
const char *wt_get_text(json_object *object, const char *path);
int wt_get_flag(json_object *object, const char *path);
size_t wt_length(json_object *array);

/* Sorts objects by a number in each, largest first, and drops all after the first `keep`. */
void wt_keep_largest(json_object *array, const char *path, size_t keep);

/* The text belongs to `value`. */
const char *wt_json_text(json_object *value, int flags);

#endif
