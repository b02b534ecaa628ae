#include "reader/output/json.h"

#include <math.h>
#include <string.h>

#include "format/printable.h"
#include "reader/output/figures.h"
#include "reader/output/number.h"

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
    json_object *number = json_object_new_double(value);
    json_object_set_serializer(number, print_exactly, NULL, NULL);
    return number;
}

json_object *wt_text(const char *text)
{
    if (!text)
        return NULL;
    size_t size = 4 * strlen(text) + 1;
    char *shown = wt_printable(g_malloc(size), size, text, SIZE_MAX);
    json_object *string = json_object_new_string(shown);
    g_free(shown);
    return string;
}

void wt_put(json_object *object, const char *key, json_object *value)
{
    json_object_object_add(object, key, value);
}

json_object *wt_put_object(json_object *object, const char *key)
{
    json_object *inner = json_object_new_object();
    wt_put(object, key, inner);
    return inner;
}

json_object *wt_put_array(json_object *object, const char *key)
{
    json_object *array = json_object_new_array();
    wt_put(object, key, array);
    return array;
}

json_object *wt_append_object(json_object *array)
{
    json_object *object = json_object_new_object();
    json_object_array_add(array, object);
    return object;
}

void wt_put_number(json_object *object, const char *key, double value)
{
    wt_put(object, key, wt_number(value));
}

void wt_put_count(json_object *object, const char *key, uint64_t value)
{
    wt_put(object, key, json_object_new_uint64(value));
}

void wt_put_flag(json_object *object, const char *key, bool value)
{
    wt_put(object, key, json_object_new_boolean(value));
}

void wt_put_text(json_object *object, const char *key, const char *text)
{
    wt_put(object, key, wt_text(text));
}

void wt_put_format(json_object *object, const char *key, const char *format, ...)
{
    GString *text = g_string_new(NULL);
    va_list arguments;
    va_start(arguments, format);
    g_string_vprintf(text, format, arguments);
    va_end(arguments);
    wt_put_string(object, key, text);
}

void wt_put_hash(json_object *object, const char *key, uint64_t hash)
{
    wt_put_text(object, key, hash ? WT_HASH(hash) : NULL);
}

void wt_put_string(json_object *object, const char *key, GString *text)
{
    wt_put_text(object, key, text->str);
    g_string_free(text, TRUE);
}

void wt_put_texts(json_object *object, const char *key, GPtrArray *texts)
{
    json_object *array = wt_put_array(object, key);
    for (size_t i = 0; i < texts->len; i++)
        json_object_array_add(array, wt_text(texts->pdata[i]));
    g_ptr_array_unref(texts);
}

const char *wt_json_text(json_object *value)
{
    return json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE);
}

void wt_begin_json_list(FILE *out, json_object *object, const char *key)
{
    const char *text = wt_json_text(object);
    fprintf(out, "%.*s,\"%s\":[", (int)strlen(text) - 1, text, key);
    json_object_put(object);
}

void wt_print_json(FILE *out, json_object *value)
{
    int flags = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    fprintf(out, "%s\n", json_object_to_json_string_ext(value, flags));
    json_object_put(value);
}
