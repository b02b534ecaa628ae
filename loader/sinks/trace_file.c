#include "loader/sinks/trace_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#include "format/ctx_encode.h"
#include "format/rows.h"
#include "loader/message.h"

#define FLUSH_AT_BYTES (128 << 10)
#define MOST_DEFINED 100000

static void add_definition(const uint8_t *bytes, size_t size, void *ctx)
{
    wt_out_file_add(ctx, bytes, size);
}

void wt_trace_file_add(struct wt_trace_file *file, enum wt_ctx_kind kind, const void *record)
{
    if (!file->ctx.path || file->failed)
        return;
    if (g_hash_table_size(file->defined) > MOST_DEFINED) /* a definition may come twice */
        g_hash_table_remove_all(file->defined);
    wt_each_definition(file->dictionary, kind, record, file->defined, add_definition, &file->ctx);
    file->ctx.used +=
        wt_ctx_encode((uint8_t *)wt_out_file_room(&file->ctx, WT_CTX_MAX_ENCODED), kind, record);
}

/* With no `file` it only checks. */
static int create_pair(struct wt_trace_file *file, const char *path)
{
    size_t size = strlen(path) + sizeof ".old.ctx";
    char *ctx = g_malloc(3 * size), *old = ctx + size, *old_ctx = old + size;
    snprintf(ctx, size, "%s.ctx", path);
    snprintf(old, size, "%s.old", path);
    snprintf(old_ctx, size, "%s.old.ctx", path);
    int special = wt_out_file_check(path, old);
    int result = special < 0 || (!special && wt_out_file_check(ctx, old_ctx) < 0) ? -1 : 0;
    if (!result && file)
        result = wt_out_file_create(&file->trace, path, old);
    if (!result && file && !special)
        result = wt_out_file_create(&file->ctx, ctx, old_ctx);
    g_free(ctx);
    return result;
}

int wt_trace_file_check(const char *path)
{
    return create_pair(NULL, path);
}

struct wt_trace_file *wt_trace_file_create(const char *path, const struct wt_ctx_capture *facts,
                                           const struct wt_dictionary *dictionary)
{
    static const struct wt_window_header window_header = WT_WINDOW_HEADER_INIT;
    static const struct wt_ctx_header ctx_header = {WT_CTX_MAGIC, WT_CTX_VERSION};
    struct wt_trace_file *file = g_new0(struct wt_trace_file, 1);
    if (create_pair(file, path)) {
        wt_out_file_close(&file->trace);
        g_free(file);
        return NULL;
    }
    file->dictionary = dictionary;
    file->defined = g_hash_table_new(NULL, NULL);
    file->kind = facts->trace_kind;
    if (file->kind == WT_TRACE_WINDOWS)
        wt_out_file_add(&file->trace, &window_header, sizeof window_header);
    else
        wt_out_file_add(&file->trace, WT_ROWS_HEADER, strlen(WT_ROWS_HEADER));
    if (file->ctx.path)
        wt_out_file_add(&file->ctx, &ctx_header, sizeof ctx_header);
    for (uint32_t cause = 0; cause < WT_N_CAUSES; cause++)
        wt_trace_file_add(file, WT_CTX_CAUSE, &(struct wt_ctx_cause){cause, *wt_cause(cause)});
    wt_trace_file_add(file, WT_CTX_CAPTURE, facts);
    wt_trace_file_flush(file, facts->start_ns);
    return file;
}

/* `first_row` is the record, or the frame row, that has just gone into the trace's buffer. */
static void count_written(struct wt_trace_file *file, const void *first_row, size_t size)
{
    if (!file->counts.written) {
        struct wt_ctx_trace_id id = {XXH3_64bits(first_row, size)};
        wt_trace_file_add(file, WT_CTX_TRACE_ID, &id);
    }
    file->counts.written++;
    file->unflushed++;
}

static void add_window(struct wt_trace_file *file, const struct wt_entry *entry)
{
    struct wt_ctx_span span;
    memcpy(&span, entry->body, entry->size);
    span.number = file->counts.written;
    span.flags |= WT_SPAN_IN_TRACE;
    wt_out_file_add(&file->trace, entry->trace, entry->trace_size);
    count_written(file, entry->trace, entry->trace_size);
    wt_trace_file_add(file, WT_CTX_SPAN, &span);
}

static void add_rows(struct wt_trace_file *file, const struct wt_frame_message *message)
{
    const struct wt_span_facts *span = &message->span;
    struct wtrace_frame_data frame = {.frame = span->number,
                                      .start_ns = span->start_ns,
                                      .end_ns = span->end_ns,
                                      .events = message->events};
    uint64_t retained = wt_frame_retained(frame.events);
    char *start = wt_out_file_room(&file->trace, (retained + 1) * WT_ROW_MAX);
    char *end = wt_put_frame_row(start, &frame);
    count_written(file, start, (size_t)(end - start) - 1);
    for (uint64_t i = 0; i < retained; i++)
        end = wt_put_event_row(end, frame.frame, &message->slots[wt_frame_slot(frame.events, i)]);
    file->trace.used += (size_t)(end - start);
}

static void add_frame(struct wt_trace_file *file, const struct wt_entry *entry)
{
    const struct wt_frame_message *message = entry->trace;
    if (message->span.flags & WT_SPAN_IN_TRACE)
        add_rows(file, message);
    else if (message->rows_lost)
        file->counts.lost++;
    else
        file->counts.fast++;
    wt_trace_file_add(file, WT_CTX_SPAN, entry->body);
}

void wt_trace_file_put(struct wt_trace_file *file, const struct wt_entry *entry)
{
    const struct wt_loss *loss = entry->body;
    switch (entry->kind) {
    case WT_ENTRY_WINDOW:
    case WT_ENTRY_FRAME:
        if (file->failed || (entry->kind == WT_ENTRY_WINDOW) != (file->kind == WT_TRACE_WINDOWS))
            file->counts.lost++;
        else if (entry->kind == WT_ENTRY_WINDOW)
            add_window(file, entry);
        else
            add_frame(file, entry);
        break;
    case WT_ENTRY_LOSS:
        file->counts.lost += loss->records;
        file->counts.context_lost += loss->context;
        break;
    default:
        wt_trace_file_add(file, entry->kind, entry->body);
    }
    if (file->trace.used + file->ctx.used >= FLUSH_AT_BYTES)
        wt_trace_file_flush(file, entry->time_ns);
}

static void add_counts(struct wt_trace_file *file, uint64_t now_ns)
{
    struct wt_ctx_counts *counts = &file->counts;
    counts->time_ns = now_ns;
    counts->fired = counts->written + counts->fast + counts->lost;
    file->losses_noted = counts->lost + counts->context_lost;
    wt_trace_file_add(file, WT_CTX_COUNTS, counts);
}

static void give_up(struct wt_trace_file *file, const struct wt_out_file *unwritable)
{
    wt_fail("cannot write %s: %s; the capture ends here", unwritable->path, strerror(errno));
    file->failed = true;
    file->ctx.used = 0;
}

/* The trace goes first, so that a .ctx never speaks of a record that is not there. */
void wt_trace_file_flush(struct wt_trace_file *file, uint64_t now_ns)
{
    if (file->failed)
        return;
    uint64_t at_stake = file->unflushed;
    file->unflushed = 0;
    if (wt_out_file_flush(&file->trace)) {
        give_up(file, &file->trace);
        file->counts.written -= at_stake;
        file->counts.lost += at_stake;
        return;
    }
    if (file->losses_noted != file->counts.lost + file->counts.context_lost)
        add_counts(file, now_ns);
    if (!file->ctx.used)
        return;
    /* Holds room for the last counts, in case the disk fills. Not every file system can. */
    off_t end = file->ctx.whole + (off_t)file->ctx.used;
    if (!file->ctx.whole || end >> 12 != file->ctx.whole >> 12)
        (void)fallocate(file->ctx.fd, FALLOC_FL_KEEP_SIZE, end, 8192);
    if (wt_out_file_flush(&file->ctx))
        give_up(file, &file->ctx);
}

static void tell_counts(const struct wt_trace_file *file)
{
    const struct wt_ctx_counts *counts = &file->counts;
    const char *path = strcmp(file->trace.path, "-") ? file->trace.path : "standard output";
    const char *cure = counts->lost && !file->failed ? "; a larger --ring-kib may help" : "";
    if (file->kind == WT_TRACE_WINDOWS)
        wt_inform("wrote %" PRIu64 " windows to %s, lost %" PRIu64 "%s", counts->written, path,
                  counts->lost, cure);
    else
        wt_inform("wrote %" PRIu64 " slow frames of %" PRIu64 " to %s, lost %" PRIu64 "%s",
                  counts->written, counts->fired, path, counts->lost, cure);
    if (counts->context_lost)
        wt_inform("%" PRIu64 " stacks, stretches or compiles were left out of its .ctx",
                  counts->context_lost);
}

int wt_trace_file_close(struct wt_trace_file *file, enum wt_end end, uint64_t now_ns)
{
    wt_trace_file_flush(file, now_ns);
    bool failed = file->failed;
    file->failed = false; /* for one more try at the counts */
    file->counts.end = failed ? WT_END_WRITE_ERROR : end;
    add_counts(file, now_ns);
    if (!file->ctx.whole) /* not even its header went */
        file->ctx.used = 0;
    if (wt_out_file_flush(&file->ctx) && !failed)
        give_up(file, &file->ctx);
    file->failed |= failed;
    if (!file->is_quiet)
        tell_counts(file);
    int result = file->failed ? -1 : 0;
    if (wt_out_file_close(&file->trace) | wt_out_file_close(&file->ctx))
        result = wt_fail("the trace may not have reached its disk: %s", strerror(errno));
    g_hash_table_unref(file->defined);
    g_free(file);
    return result;
}
