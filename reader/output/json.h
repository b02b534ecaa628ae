/* Short ways to build a json-c tree, which owns what is put into it. A number that is not finite
 * and a NULL text become null. Text is made printable. */
#ifndef WT_READER_OUTPUT_JSON_H
#define WT_READER_OUTPUT_JSON_H

#include <glib.h>
#include <json.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

json_object *wt_number(double value);
json_object *wt_text(const char *text);

/* These three return what they add. */
json_object *wt_put_object(json_object *object, const char *key);
json_object *wt_put_array(json_object *object, const char *key);
json_object *wt_append_object(json_object *array);

void wt_put(json_object *object, const char *key, json_object *value);
void wt_put_number(json_object *object, const char *key, double value);
void wt_put_count(json_object *object, const char *key, uint64_t value);
void wt_put_flag(json_object *object, const char *key, bool value);
void wt_put_text(json_object *object, const char *key, const char *text);
void wt_put_format(json_object *object, const char *key, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void wt_put_hash(json_object *object, const char *key, uint64_t hash);

/* Frees `text`. */
void wt_put_string(json_object *object, const char *key, GString *text);

/* An array of strings; frees `texts`. */
void wt_put_texts(json_object *object, const char *key, GPtrArray *texts);

/* On one line. The text belongs to `value`. */
const char *wt_json_text(json_object *value);

/* Prints an object that is not empty, and leaves it open inside a last array, whose items the
 * caller streams before it closes both. Frees `object`. */
void wt_begin_json_list(FILE *out, json_object *object, const char *key);

/* Indented, and with a line end. Frees `value`. */
void wt_print_json(FILE *out, json_object *value);

#endif
