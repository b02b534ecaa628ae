/* Rows are put together by hand: snprintf takes ten times as long, and a frame has 16,384. */
#include "format/rows.h"

#include <string.h>

#define DECADE(d) d "0" d "1" d "2" d "3" d "4" d "5" d "6" d "7" d "8" d "9"
static const char pairs[] = DECADE("0") DECADE("1") DECADE("2") DECADE("3") DECADE("4") DECADE("5")
    DECADE("6") DECADE("7") DECADE("8") DECADE("9");

/* May write up to 20 bytes past the number's end, which WT_ROW_MAX allows for. */
static char *put_decimal(char *out, uint64_t value, char after)
{
    if (value < 10) {
        out[0] = (char)('0' + value);
        out[1] = after;
        return out + 2;
    }
    char digits[40] = {0};
    size_t first = 20;
    for (; value >= 10; value /= 100) {
        first -= 2;
        memcpy(digits + first, pairs + 2 * (value % 100), 2);
    }
    if (value)
        digits[--first] = (char)('0' + value);
    memcpy(out, digits + first, 20);
    out += 20 - first;
    *out = after;
    return out + 1;
}

static char *put_hash(char *out, uint64_t value)
{
    for (int i = 15; i >= 0; i--, value >>= 4)
        out[i] = "0123456789abcdef"[value & 15];
    out[16] = ',';
    return out + 17;
}

char *wt_put_frame_row(char *out, const struct wtrace_frame_data *frame)
{
    uint64_t retained = wt_frame_retained(frame->events);
    out = stpcpy(out, "frame,");
    out = put_decimal(out, frame->frame, ',');
    out = put_decimal(out, wt_frame_us(frame->start_ns, frame->end_ns), ',');
    out = put_decimal(out, retained, ',');
    return put_decimal(out, frame->events - retained, '\n');
}

char *wt_put_event_row(char *out, uint64_t frame, const struct wtrace_event_data *event)
{
    out = put_decimal(out, event->type, ',');
    out = put_decimal(out, frame, ',');
    out = put_decimal(out, event->draw, ',');
    out = put_decimal(out, event->time_us, ',');
    out = put_decimal(out, event->route, ',');
    out = put_hash(out, event->pipeline_hash);
    out = put_hash(out, event->shader_hash);
    out = put_decimal(out, event->ticket, ',');
    out = put_decimal(out, event->a, ',');
    out = put_decimal(out, event->b, ',');
    out = put_decimal(out, event->c, ',');
    return put_decimal(out, event->d, '\n');
}
