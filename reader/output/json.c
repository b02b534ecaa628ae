#include "reader/output/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "reader/base/top.h"
#include "reader/output/number.h"
#include "reader/text.h"

#define KEY_MAX 64

json_object *wt_object(void)
{
    return wt_must(json_object_new_object());
}

json_object *wt_array(void)
{
    return wt_must(json_object_new_array());
}

static int print_exactly(json_object *number, struct printbuf *out, int level, int flags)
{
    (void)level;
    (void)flags;
    const char *text = WT_EXACT(json_object_get_double(number));
    return printbuf_memappend(out, text, (int)strlen(text));
}

json_object *wt_number(double value)
{
    if (!isfinite(value))
        return NULL;
    json_object *number = wt_must(json_object_new_double(value));
    json_object_set_serializer(number, print_exactly, NULL, NULL);
    return number;
}

json_object *wt_text(const char *text, size_t length)
{
    size_t size = 4 * strnlen(text, length) + 1;
    char *shown = wt_printable(wt_must(malloc(size)), size, text, length);
    json_object *string = wt_must(json_object_new_string(shown));
    free(shown);
    return string;
}

json_object *wt_strings(const struct wt_vec *strings)
{
    json_object *array = wt_array();
    for (size_t i = 0; i < strings->count; i++)
        wt_append(array, wt_text(WT_AT(strings, char *, i), SIZE_MAX));
    return array;
}

/* Copies the path's first key, and returns the rest, or NULL after the last key. */
static const char *first_key(char *key, const char *path)
{
    size_t length = strcspn(path, ".");
    *(char *)mempcpy(key, path, length < KEY_MAX ? length : KEY_MAX - 1) = '\0';
    return path[length] ? path + length + 1 : NULL;
}

json_object *wt_put(json_object *object, const char *path, json_object *value)
{
    char key[KEY_MAX];
    while ((path = first_key(key, path))) {
        json_object *inner = json_object_object_get(object, key);
        object = inner ? inner : wt_put(object, key, wt_object());
    }
    wt_must(json_object_object_add(object, key, value) ? NULL : object);
    return value;
}

void wt_put_number(json_object *object, const char *path, double value)
{
    wt_put(object, path, wt_number(value));
}

void wt_put_count(json_object *object, const char *path, uint64_t value)
{
    wt_put(object, path, wt_must(json_object_new_uint64(value)));
}

void wt_put_flag(json_object *object, const char *path, int value)
{
    wt_put(object, path, wt_must(json_object_new_boolean(value != 0)));
}

void wt_put_text(json_object *object, const char *path, const char *text)
{
    wt_put(object, path, text ? wt_text(text, SIZE_MAX) : NULL);
}

void wt_put_hash(json_object *object, const char *path, uint64_t hash)
{
    char text[17];
    snprintf(text, sizeof text, "%016" PRIx64, hash);
    wt_put_text(object, path, hash ? text : NULL);
}

void wt_append(json_object *array, json_object *value)
{
    wt_must(json_object_array_add(array, value) ? NULL : array);
}

json_object *wt_append_object(json_object *array)
{
    json_object *object = wt_object();
    wt_append(array, object);
    return object;
}

json_object *wt_get(json_object *object, const char *path)
{
    for (char key[KEY_MAX]; object && path && *path;) {
        path = first_key(key, path);
        object = json_object_is_type(object, json_type_array)
                     ? json_object_array_get_idx(object, strtoul(key, NULL, 10))
                     : json_object_object_get(object, key);
    }
    return object;
}

double wt_get_number(json_object *object, const char *path)
{
    json_object *value = wt_get(object, path);
    return value ? json_object_get_double(value) : NAN;
}

const char *wt_get_text(json_object *object, const char *path)
{
    json_object *value = wt_get(object, path);
    return value ? json_object_get_string(value) : "";
}

int wt_get_flag(json_object *object, const char *path)
{
    return json_object_get_boolean(wt_get(object, path));
}

size_t wt_length(json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

void wt_keep_largest(json_object *array, const char *path, size_t keep)
{
    struct ranked {
        struct wt_rank rank;
        json_object *item;
    };
    struct wt_top top = {0};
    size_t count = wt_length(array);
    for (size_t i = 0; i < count; i++) {
        json_object *item = json_object_array_get_idx(array, i);
        struct ranked ranked = {{fmax(wt_get_number(item, path), -INFINITY), i}, item};
        WT_OFFER(&top, keep, &ranked);
    }
    wt_top_settle(&top, keep, sizeof(struct ranked));
    WT_EACH (struct ranked, ranked, &top.items)
        wt_append(array, json_object_get(ranked->item));
    json_object_array_del_idx(array, 0, count);
    wt_vec_free(&top.items);
}

const char *wt_json_text(json_object *value, int flags)
{
    flags |= JSON_C_TO_STRING_NOSLASHESCAPE;
    return wt_must((void *)json_object_to_json_string_ext(value, flags));
}
