/* How each record of .ctx is stored: the one table behind the encoder and the decoders. */
#ifndef WT_FORMAT_CTX_FIELDS_H
#define WT_FORMAT_CTX_FIELDS_H

#include <stddef.h>

#include "format/ctx.h"

enum wt_field_type {
    WT_FIELD_NUMBER,    /* unsigned, of any width */
    WT_FIELD_END,       /* a stamp, stored as its distance from the field before it */
    WT_FIELD_ID,        /* of a definition that this record needs */
    WT_FIELD_CAUSE,     /* one of the file's causes */
    WT_FIELD_CAUSE_SET, /* a bit for each */
    WT_FIELD_TEXT,
    WT_FIELD_BY_CAUSE, /* an array by cause, stored as pairs of cause and value without the zeros */
    WT_FIELD_BY_INDEX, /* the same for any other array */
    WT_FIELD_LIST      /* a count, and then rows of 32-bit numbers */
};

#define WT_V1_REST 0xffff

struct wt_field {
    enum wt_field_type type;
    uint16_t offset, size; /* in the struct; for a list, those of its rows */
    uint16_t v1_size;      /* in version 1: 0 if it was not there, or WT_V1_REST for closing text */
    const char *columns;   /* of a list: `i` an id, `c` a cause, `n` a number */
};

/* A field's number is its place in `fields`, from 1. So fields are only ever appended. */
struct wt_layout {
    const struct wt_field *fields;
    size_t count;
    size_t cleared; /* zeroing this much of the struct empties it */
};

extern const struct wt_layout wt_layouts[WT_CTX_KINDS_END];

static inline uint32_t *wt_list_count(const void *body, const struct wt_field *list)
{
    return (uint32_t *)((char *)body + list->offset) - 1;
}

#endif
