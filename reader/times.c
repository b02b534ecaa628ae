#include "reader/times.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "reader/message.h"
#include "reader/output/figures.h"

#define AROUND_S 2 /* on each side of --at */
#define LEAST_UNIX_S 1e9

static bool parse_amount(const char *text, struct wt_time *time)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"", 1}, {"s", 1}, {"ms", 1e-3}, {"m", 60}, {"min", 60}, {"h", 3600}};
    const char *digits = text + (*text == '@' || *text == '+');
    char *unit;
    double value = strtod(digits, &unit);
    for (size_t i = 0; g_ascii_isdigit(*digits) && value < 1e11 && i < G_N_ELEMENTS(units); i++) {
        if (strcmp(unit, units[i].name) != 0)
            continue;
        bool is_unix = *text == '@' || value >= LEAST_UNIX_S;
        *time = (struct wt_time){is_unix ? WT_TIME_UNIX : WT_TIME_INTO_CAPTURE,
                                 value * units[i].seconds, false};
        return true;
    }
    return false;
}

/* Reads "14:02", "14:02:11.5" or "2:02 pm" into `date`, and returns what follows; or NULL. */
static const char *parse_clock(const char *text, struct tm *date, struct wt_time *time)
{
    text = strptime(text, "%H:%M", date);
    time->is_whole_minute = text && *text != ':';
    if (text && *text == ':')
        text = strptime(text, ":%S", date);
    if (!text)
        return NULL;
    if (*text == '.' || *text == ',')
        for (int place = 1; g_ascii_isdigit(*++text); place++)
            time->seconds += (*text - '0') * pow(10, -place);
    text += *text == ' ';
    bool is_pm = !g_ascii_strncasecmp(text, "pm", 2);
    if ((is_pm || !g_ascii_strncasecmp(text, "am", 2)) && date->tm_hour <= 12) {
        date->tm_hour = date->tm_hour % 12 + 12 * is_pm;
        text += 2;
    }
    return text;
}

bool wt_parse_time(const char *text, struct wt_time *time)
{
    if (parse_amount(text, time))
        return true;
    struct tm date = {.tm_isdst = -1};
    *time = (struct wt_time){WT_TIME_UNIX, 0, false};
    const char *after_date = strptime(text, "%Y-%m-%d", &date);
    const char *rest =
        parse_clock(after_date ? after_date + (*after_date == 'T') : text, &date, time);
    if (!rest)
        return false;
    if (!after_date) {
        time->kind = WT_TIME_OF_DAY;
        time->seconds += 3600 * date.tm_hour + 60 * date.tm_min + date.tm_sec;
        return !*rest;
    }
    if (!*rest) {
        time->seconds += (double)mktime(&date);
        return true;
    }
    rest = strcmp(rest, "UTC") ? strptime(rest, "%z", &date) : "";
    time->seconds -= (double)date.tm_gmtoff;
    time->seconds += (double)timegm(&date);
    return rest && !*rest;
}

/* The day on which that time of day is inside the capture, or else nearest to it. */
static double on_nearest_day(double of_day, double start_s, double end_s)
{
    double best = NAN, least = INFINITY;
    for (int day = -1; day <= 1; day++) {
        struct tm date;
        localtime_r(&(time_t){(time_t)start_s}, &date);
        date = (struct tm){.tm_year = date.tm_year,
                           .tm_mon = date.tm_mon,
                           .tm_mday = date.tm_mday + day,
                           .tm_hour = (int)of_day / 3600,
                           .tm_sec = (int)of_day % 3600,
                           .tm_isdst = -1};
        double unix_s = (double)mktime(&date) + fmod(of_day, 1);
        double distance = fmax(fmax(start_s - unix_s, unix_s - end_s), 0);
        if (distance < least) {
            least = distance;
            best = unix_s;
        }
    }
    return best;
}

static double into_capture(struct wt_time time, double start_s, double length_s, double otherwise)
{
    if (time.kind == WT_TIME_NOT_GIVEN)
        return otherwise;
    if (time.kind == WT_TIME_INTO_CAPTURE)
        return time.seconds;
    return (time.kind == WT_TIME_UNIX ? time.seconds
                                      : on_nearest_day(time.seconds, start_s, start_s + length_s)) -
           start_s;
}

int wt_resolve_times(const struct wt_times *times, const struct wt_evidence *evidence,
                     const char *name, struct wt_range *range)
{
    if (!evidence->present)
        return wt_fail("%s has no .ctx beside it, and only that knows the time of day", name);
    uint64_t start_ns = evidence->capture.start_ns,
             end_ns = MAX(evidence->last_end_ns, evidence->counts.time_ns);
    double start_s = (double)evidence->capture.start_unix_ns / 1e9,
           length_s = fmax(wt_to_ms(end_ns) - wt_to_ms(start_ns), 0) / 1e3;
    double from = into_capture(times->since, start_s, length_s, -INFINITY);
    double to = into_capture(times->until, start_s, length_s, INFINITY);
    if (times->at.kind) {
        double at = into_capture(times->at, start_s, length_s, 0);
        from = at - AROUND_S;
        to = at + AROUND_S + (times->at.is_whole_minute ? 60 : 0);
    }
    if (from >= to)
        return wt_fail("--since must be before --until");
    if (to < 0 || from > length_s)
        return wt_fail("%s has nothing in that time: it runs from %s to %s, for %s", name,
                       WT_CLOCK(start_s), WT_CLOCK(start_s + length_s),
                       WT_DURATION(1e3 * length_s));
    *range = (struct wt_range){from > 0 ? start_ns + (uint64_t)(from * 1e9) : 0,
                               to < length_s ? start_ns + (uint64_t)(to * 1e9) : UINT64_MAX};
    return 0;
}
