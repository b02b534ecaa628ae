#include "reader/input/row.h"

#include <stdio.h>
#include <string.h>

struct layout {
    enum wt_row_kind kind;
    int count;
    unsigned hex_cells;
    const char *names[12];
};

static const struct layout frame_layout = {
    WT_ROW_FRAME, 4, 0, {"the frame's number", "duration_us", "retained", "overwritten"}};
static const struct layout event_layout = {WT_ROW_EVENT,
                                           12,
                                           1U << 5 | 1U << 6,
                                           {"type", "frame", "draw", "time_us", "route",
                                            "pipeline_hash", "shader_hash", "ticket", "a", "b", "c",
                                            "d"}};

static int is_separator(char c)
{
    return c == ',' || c == ';' || c == '\t';
}

static int is_padding(char c)
{
    return c == ' ' || c == '"';
}

static const char *skip_padding(const char *at, const char *end)
{
    while (at < end && is_padding(*at))
        at++;
    return at;
}

static int is_blank(const char *at, const char *end)
{
    while (at < end && (is_padding(*at) || is_separator(*at)))
        at++;
    return at == end;
}

/* These two return where the number ends, or NULL if there is none or it needs over 64 bits. */
static const char *parse_decimal(const char *start, uint64_t *out)
{
    const char *at = start;
    uint64_t value = 0;
    for (unsigned digit; (digit = (unsigned)(*at - '0')) < 10; at++)
        value = value * 10 + digit;
    *out = value;
    long digits = at - start;
    if (digits > 0 && digits < 20)
        return at;
    return digits == 20 && memcmp(start, "18446744073709551615", 20) <= 0 ? at : NULL;
}

static const char *parse_hex(const char *start, uint64_t *out)
{
#define DIGIT_(c, value) [c] = (value) + 1
#define LETTER_(c, value) DIGIT_(c, value), DIGIT_((c) - 'a' + 'A', value)
    static const uint8_t plus_one[256] = {
        DIGIT_('0', 0),   DIGIT_('1', 1),   DIGIT_('2', 2),   DIGIT_('3', 3),
        DIGIT_('4', 4),   DIGIT_('5', 5),   DIGIT_('6', 6),   DIGIT_('7', 7),
        DIGIT_('8', 8),   DIGIT_('9', 9),   LETTER_('a', 10), LETTER_('b', 11),
        LETTER_('c', 12), LETTER_('d', 13), LETTER_('e', 14), LETTER_('f', 15)};
    const char *at = start;
    uint64_t value = 0;
    for (unsigned digit; (digit = plus_one[(uint8_t)*at]); at++)
        value = value << 4 | (digit - 1);
    *out = value;
    return at > start && at - start <= 16 ? at : NULL;
}

/* "412.0", as pandas writes a column with gaps. "61.000" could be thousands, and is refused. */
static const char *skip_zero_fraction(const char *at, const char *end)
{
    return end - at >= 2 && !memcmp(at, ".0", 2) ? at + 2 : at;
}

static enum wt_row_kind bad_cell(struct wt_row *row, const struct layout *layout, int cell,
                                 const char *at, const char *end)
{
    int length = 0;
    while (at + length < end && length < 32 && !is_separator(at[length]))
        length++;
    if (is_blank(at, end))
        snprintf(row->problem, sizeof row->problem, "the row ends before %s", layout->names[cell]);
    else if (memchr(at, '\0', (size_t)length))
        snprintf(row->problem, sizeof row->problem, "%s has a NUL byte in it", layout->names[cell]);
    else if (memmem(at, (size_t)length, "E+", 2))
        snprintf(row->problem, sizeof row->problem,
                 "%s is \"%.*s\": a spreadsheet has rounded it, so use the original file",
                 layout->names[cell], length, at);
    else
        snprintf(row->problem, sizeof row->problem, "%s is \"%.*s\", not %s", layout->names[cell],
                 length, at,
                 layout->hex_cells >> cell & 1 ? "16 hex digits" : "an unsigned 64-bit decimal");
    return WT_ROW_MALFORMED;
}

static inline enum wt_row_kind parse_cells(struct wt_row *row, const struct layout *layout,
                                           const char *at, const char *end)
{
#pragma GCC unroll 12
    for (int cell = 0; cell < layout->count; cell++) {
        const char *start = skip_padding(at, end);
        at = layout->hex_cells >> cell & 1 ? parse_hex(start, &row->cells[cell])
                                           : parse_decimal(start, &row->cells[cell]);
        if (at && *at != ',')
            at = skip_padding(skip_zero_fraction(at, end), end);
        if (!at || (at < end && !is_separator(*at++)))
            return bad_cell(row, layout, cell, start, end);
    }
    if (is_blank(at, end))
        return layout->kind;
    snprintf(row->problem, sizeof row->problem, "the row goes on after %s, its last column",
             layout->names[layout->count - 1]);
    return WT_ROW_MALFORMED;
}

enum wt_row_kind wt_row_parse(struct wt_row *row, const char *line, const char *end)
{
    const char *at = skip_padding(line, end);
    if (is_blank(at, end) || *at == '#')
        return WT_ROW_NOTHING;
    if (end - at >= 5 && !memcmp(at, "frame", 5)) {
        const char *after = skip_padding(at + 5, end);
        if (after < end && is_separator(*after))
            return parse_cells(row, &frame_layout, after + 1, end);
    }
    return parse_cells(row, &event_layout, at, end);
}
