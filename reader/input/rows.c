#include "reader/input/rows.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "format/rows.h"
#include "reader/message.h"

#define MOST_TITLE_LINES 8
#define QUOTE_(number) #number
#define QUOTE(number) QUOTE_(number)

struct line {
    const char *start, *end;
    int whole; /* it has its line end */
};

static int refuse(struct wt_rows *rows, const char *problem)
{
    rows->source->failed = 1;
    return wt_fail("%s, line %" PRIu64 ": %s", rows->source->name, rows->line, problem);
}

/* A line ends in LF, CRLF or CR. Returns 0 after the last. */
static int read_line(struct wt_rows *rows, struct line *line)
{
    struct wt_source *source = rows->source;
    wt_source_has(source, WT_MAX_LINE + 2);
    if (source->failed || !wt_source_left(source))
        return 0;
    char *end = source->at + strcspn(source->at, "\r\n");
    while (end < source->end && !*end)
        end += 1 + strcspn(end + 1, "\r\n");
    *line = (struct line){source->at, end, end < source->end};
    source->at = end + line->whole + (end[0] == '\r' && end[1] == '\n');
    rows->line++;
    return 1;
}

/* Without its line end a row may have lost digits, which shows where `d` is a stamp. */
static int is_cut(enum wt_row_kind kind, const struct wt_event *event)
{
    return kind == WT_ROW_MALFORMED ||
           (kind == WT_ROW_EVENT && event->type == WTRACE_REQUIRED_COMPILE && event->d < event->c);
}

/* Returns the next frame or event row's kind; WT_ROW_NOTHING at the end or after an error. */
static enum wt_row_kind read_row(struct wt_rows *rows, struct wt_row *row)
{
    for (struct line line; read_line(rows, &line);) {
        if (line.end - line.start > WT_MAX_LINE) {
            refuse(rows, "the line is over the limit of " QUOTE(WT_MAX_LINE) " bytes");
            break;
        }
        enum wt_row_kind kind = wt_row_parse(row, line.start, line.end);
        if (!line.whole && is_cut(kind, &row->event))
            wt_note(rows->notes, "%s: line %" PRIu64 ", the last, is cut short and left out",
                    rows->source->name, rows->line);
        else if (kind == WT_ROW_MALFORMED)
            refuse(rows, row->problem);
        else if (kind != WT_ROW_NOTHING)
            return kind;
    }
    return WT_ROW_NOTHING;
}

/* Reads events up to the next frame row. */
static void read_events(struct wt_rows *rows, size_t most, const char *too_many)
{
    struct wt_row row = {0};
    enum wt_row_kind kind;
    wt_array_truncate(rows->frame.events, 0);
    while ((kind = read_row(rows, &row)) == WT_ROW_EVENT) {
        if (wt_count(rows->frame.events) == most)
            refuse(rows, too_many);
        else
            WT_ADD(&rows->frame.events, struct wt_event) = row.event;
    }
    rows->has_next = kind == WT_ROW_FRAME;
    rows->next = row.frame;
    rows->next_line = rows->line;
}

/* The header may follow blank lines, comments and a few other lines, such as a title. */
static int find_header(struct wt_rows *rows)
{
    struct wt_row row;
    int others = 0;
    for (struct line line; others <= MOST_TITLE_LINES && read_line(rows, &line);) {
        const char *text = line.start + strspn(line.start, "\" ");
        if (!strncmp(text, WT_ROWS_MAGIC, strlen(WT_ROWS_MAGIC)) &&
            !isdigit((unsigned char)text[strlen(WT_ROWS_MAGIC)]))
            return 1;
        if (!strncmp(text, WT_ROWS_MAGIC, strlen(WT_ROWS_MAGIC) - 1))
            return refuse(rows, "these event rows are of a version other than v1");
        enum wt_row_kind kind = wt_row_parse(&row, line.start, line.end);
        if (kind == WT_ROW_FRAME || kind == WT_ROW_EVENT)
            break;
        others += kind == WT_ROW_MALFORMED;
    }
    return 0;
}

int wt_rows_open(struct wt_rows *rows, struct wt_source *source, GPtrArray *notes)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    *rows = (struct wt_rows){.source = source, .notes = notes};
    while (wt_source_begins(source, byte_order_mark))
        source->at += strlen(byte_order_mark);
    int found = find_header(rows);
    if (found > 0)
        read_events(rows, 0, "an event comes before the first frame row");
    return source->failed ? -1 : found;
}

void wt_rows_close(struct wt_rows *rows)
{
    wt_array_free(&rows->frame.events);
}

const struct wt_frame *wt_rows_read(struct wt_rows *rows)
{
    if (!rows->has_next)
        return NULL;
    uint64_t line = rows->next_line;
    rows->frame.row = rows->next;
    read_events(rows, WT_MAX_FRAME_EVENTS,
                "the frame is over the limit of " QUOTE(WT_MAX_FRAME_EVENTS) " events");
    if (rows->source->failed)
        return NULL;
    if (wt_count(rows->frame.events) != rows->frame.row.retained && !rows->uneven++)
        rows->first_uneven_line = line;
    if (!rows->has_next && rows->uneven)
        wt_note(rows->notes,
                "%s: frames with more or fewer events than they say they retained: %" PRIu64
                ", the first at line %" PRIu64,
                rows->source->name, rows->uneven, rows->first_uneven_line);
    return &rows->frame;
}
