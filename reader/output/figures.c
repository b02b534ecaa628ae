#include "reader/output/figures.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static int decimals_for(double value)
{
    double size = fabs(value);
    return size >= 1000 ? 0 : size >= 0.1 || size < 5e-5 ? 2 : size >= 0.01 ? 3 : 4;
}

static void format_bytes(char *out, double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    for (; fabs(bytes) >= 1024 && unit + 1 < G_N_ELEMENTS(units); unit++)
        bytes /= 1024;
    snprintf(out, WT_FIGURE_MAX, "%.*f %s", unit > 0, bytes, units[unit]);
}

static void format_clock(char *out, double unix_s)
{
    time_t whole = (time_t)floor(unix_s);
    struct tm local = {0};
    localtime_r(&whole, &local);
    snprintf(out, WT_FIGURE_MAX, "%02d:%02d:%02d.%03d", local.tm_hour, local.tm_min, local.tm_sec,
             (int)((unix_s - floor(unix_s)) * 1e3));
}

const char *wt_format_figure(char out[static WT_FIGURE_MAX], double value, int style)
{
    if (!isfinite(value))
        return "unknown";
    if (style == WT_STYLE_BYTES)
        format_bytes(out, value);
    else if (style == WT_STYLE_CLOCK)
        format_clock(out, value);
    else if (style == WT_STYLE_DURATION && value >= 950)
        snprintf(out, WT_FIGURE_MAX, "%.1f s", value / 1e3);
    else if (style == WT_STYLE_DURATION)
        snprintf(out, WT_FIGURE_MAX, "%.*f ms", value < 9.95 ? 1 : 0, value);
    else if (style == WT_STYLE_PERCENT)
        snprintf(out, WT_FIGURE_MAX, "%.*f%%", fabs(value) < 0.0995,
                 fabs(value) < 5e-4 ? 0 : 100 * value);
    else if (style == WT_STYLE_NUMBER || style == WT_STYLE_SIGNED)
        snprintf(out, WT_FIGURE_MAX, style == WT_STYLE_SIGNED ? "%+.*f" : "%.*f",
                 value == floor(value) ? 0 : decimals_for(value), value);
    else
        snprintf(out, WT_FIGURE_MAX, "%.*f", style == WT_STYLE_FIGURE ? decimals_for(value) : style,
                 value);
    return out;
}

const char *wt_format_hash(char out[static WT_FIGURE_MAX], uint64_t hash)
{
    snprintf(out, WT_FIGURE_MAX, "%016" PRIx64, hash);
    return hash ? out : "unknown";
}

const char *wt_format_name(char out[static WT_FIGURE_MAX], const char *name, uint64_t number)
{
    snprintf(out, WT_FIGURE_MAX, "%" PRIu64, number);
    return name ? name : out;
}

const char *wt_or_dash(const char *figure)
{
    return strcmp(figure, "unknown") ? figure : "-";
}
