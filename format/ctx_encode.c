#include "format/ctx_encode.h"

#include <string.h>

#include "format/ctx_fields.h"

#define LENGTH_DELIMITED 2

static uint8_t *put_varint(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

/* Leaves one byte for the length, which is nearly always enough. */
static uint8_t *begin_bytes(uint8_t *at, size_t number)
{
    return put_varint(at, number << 3 | LENGTH_DELIMITED) + 1;
}

static uint8_t *end_bytes(uint8_t *start, uint8_t *end)
{
    size_t length = (size_t)(end - start);
    if (length >= 0x80)
        memmove(start + 1, start, length);
    return put_varint(start - 1, length) + length;
}

static uint8_t *put_content(uint8_t *at, const struct wt_field *field, const void *body)
{
    const void *member = (const char *)body + field->offset;
    if (field->type == WT_FIELD_TEXT)
        return mempcpy(at, member, strnlen(member, field->size - 1U));
    if (field->type == WT_FIELD_LIST) {
        const uint32_t *cells = member;
        for (size_t i = 0; i < *wt_list_count(body, field) * strlen(field->columns); i++)
            at = put_varint(at, cells[i]);
        return at;
    }
    const uint64_t *values = member;
    for (size_t i = 0; i < field->size / sizeof *values; i++)
        if (values[i])
            at = put_varint(put_varint(at, i), values[i]);
    return at;
}

static uint8_t *put_field(uint8_t *at, size_t number, const struct wt_field *field,
                          const void *body)
{
    if (field->type >= WT_FIELD_TEXT) {
        uint8_t *start = begin_bytes(at, number), *end = put_content(start, field, body);
        return end == start ? at : end_bytes(start, end);
    }
    const void *member = (const char *)body + field->offset;
    uint64_t value = field->size == 8   ? *(const uint64_t *)member
                     : field->size == 4 ? *(const uint32_t *)member
                                        : *(const uint16_t *)member;
    if (field->type == WT_FIELD_END)
        value -= ((const uint64_t *)member)[-1];
    else if (!value)
        return at;
    return put_varint(put_varint(at, number << 3), value);
}

size_t wt_ctx_encode(uint8_t *out, enum wt_ctx_kind kind, const void *body)
{
    const struct wt_layout *layout = &wt_layouts[kind];
    uint8_t *start = begin_bytes(out, kind), *at = start;
    for (size_t i = 0; i < layout->count; i++)
        at = put_field(at, i + 1, &layout->fields[i], body);
    return (size_t)(end_bytes(start, at) - out);
}

void wt_ctx_each_id(enum wt_ctx_kind kind, const void *body,
                    void (*visit)(uint32_t id, void *context), void *context)
{
    const struct wt_layout *layout = &wt_layouts[kind];
    for (const struct wt_field *field = layout->fields; field < layout->fields + layout->count;
         field++) {
        if (field->type != WT_FIELD_ID && field->type != WT_FIELD_LIST)
            continue;
        const uint32_t *cells = (const void *)((const char *)body + field->offset);
        const char *columns = field->columns ? field->columns : "i";
        size_t width = strlen(columns), rows = field->columns ? *wt_list_count(body, field) : 1;
        for (size_t i = 0; i < rows * width; i++)
            if (cells[i] && columns[i % width] == 'i')
                visit(cells[i], context);
    }
}
