/* Numbers as people read them. Each macro gives a string that lasts to the end of the enclosing
 * block, and "unknown" for a number that is not finite. */
#ifndef WT_READER_OUTPUT_FIGURES_H
#define WT_READER_OUTPUT_FIGURES_H

#include <stdint.h>

enum wt_figure_style {
    /* 0 to 9 are that many decimals. */
    WT_STYLE_FIGURE = 10, /* two decimals; more under 0.1, and none from 1000 */
    WT_STYLE_NUMBER,      /* the same, but a whole number has none */
    WT_STYLE_SIGNED,
    WT_STYLE_PERCENT, /* of a fraction */
    WT_STYLE_BYTES,
    WT_STYLE_DURATION, /* of ms: "120 ms" or "1.3 s" */
    WT_STYLE_CLOCK     /* of seconds since 1970: "14:02:11.250", in the local time zone */
};

#define WT_FIGURE_MAX 64

const char *wt_format_figure(char out[static WT_FIGURE_MAX], double value, int style);
const char *wt_format_hash(char out[static WT_FIGURE_MAX], uint64_t hash);
const char *wt_format_name(char out[static WT_FIGURE_MAX], const char *name, uint64_t number);

#define WT_FIXED(value, decimals) \
    wt_format_figure((char[WT_FIGURE_MAX]){0}, (double)(value), decimals)
#define WT_FIGURE(value) WT_FIXED(value, WT_STYLE_FIGURE)
#define WT_NUMBER(value) WT_FIXED(value, WT_STYLE_NUMBER)
#define WT_SIGNED(value) WT_FIXED(value, WT_STYLE_SIGNED)
#define WT_PERCENT(value) WT_FIXED(value, WT_STYLE_PERCENT)
#define WT_BYTES(value) WT_FIXED(value, WT_STYLE_BYTES)
#define WT_DURATION(ms) WT_FIXED(ms, WT_STYLE_DURATION)
#define WT_CLOCK(unix_s) WT_FIXED(unix_s, WT_STYLE_CLOCK)
#define WT_US_AS_MS(us) WT_FIXED((double)(us) / 1e3, 2)
#define WT_HASH(hash) wt_format_hash((char[WT_FIGURE_MAX]){0}, hash)

#define WT_NAME_OR_NUMBER(name, number) wt_format_name((char[WT_FIGURE_MAX]){0}, name, number)

#define WT_PLURAL(count) ((count) == 1 ? "" : "s")

/* "-" in place of "unknown", for what does not apply. */
const char *wt_or_dash(const char *figure);

static inline const char *wt_or_unknown(const char *text)
{
    return text ? text : "unknown";
}

#endif
