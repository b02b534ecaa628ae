#include "reader/input/context.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/rows.h"
#include "reader/base/message.h"

/* FILE.ctx; for FILE.gz also the name it had before, and that name compressed as well. */
static char *find_path(const char *trace)
{
    size_t length = strlen(trace), size = length + sizeof ".ctx.gz";
    int stem = (int)(length > 3 && !strcmp(trace + length - 3, ".gz") ? length - 3 : length);
    char *path = wt_must(malloc(size));
    snprintf(path, size, "%s.ctx", trace);
    if (access(path, F_OK))
        snprintf(path, size, "%.*s.ctx", stem, trace);
    if (access(path, F_OK))
        snprintf(path, size, "%.*s.ctx.gz", stem, trace);
    if (access(path, F_OK))
        snprintf(path, size, "%s.ctx", trace);
    return path;
}

static void keep(struct wt_context *context, const struct wt_cursor *at)
{
    if (at->kind == WT_CTX_COUNTS)
        context->counts = at->counts;
    else if (at->kind == WT_CTX_COMPILE)
        WT_ADD(&context->compiles, struct wt_ctx_compile) = at->compile;
    else if (at->kind == WT_CTX_SPAN && at->span.kind == WT_SPAN_FRAME)
        WT_ADD(&context->frame_ms, double) =
            (double)wt_frame_us(at->span.start_ns, at->span.end_ns) / 1e3;
}

static const char *read_all(struct wt_context *context, struct wt_cursor *at,
                            struct wt_identity trace)
{
    static const char foreign[] = "it is from another capture";
    if (!wt_cursor_next(at, ~0U) || at->kind != WT_CTX_CAPTURE)
        return "it does not begin with the capture's facts";
    context->capture = at->capture;
    if (context->capture.trace_kind != trace.kind)
        return foreign;
    unsigned kinds = WT_CTX_BIT(TRACE_ID) | WT_CTX_BIT(COUNTS);
    if (trace.kind == WT_TRACE_ROWS)
        kinds |= WT_CTX_BIT(SPAN) | WT_CTX_BIT(COMPILE);
    int named = 0;
    while (wt_cursor_next(at, kinds)) {
        if (at->kind == WT_CTX_TRACE_ID && (!trace.has_record || at->trace_id.hash != trace.hash))
            return foreign;
        named |= at->kind == WT_CTX_TRACE_ID;
        keep(context, at);
    }
    if (trace.has_record && !named)
        return context->counts.end ? foreign : "it ends before it names its trace";
    context->records = at->read;
    return at->source.failed ? "it could not be read to its end" : NULL;
}

void wt_context_load(struct wt_context *context, const char *trace_path, struct wt_identity trace,
                     struct wt_vec *notes)
{
    *context = (struct wt_context){.path = strcmp(trace_path, "-") ? find_path(trace_path) : NULL};
    struct stat status;
    if (!context->path || stat(context->path, &status))
        return;
    struct wt_cursor at = {0};
    const char *problem = S_ISREG(status.st_mode) ? wt_cursor_open(&at, context->path, UINT64_MAX)
                                                  : "it is not a regular file";
    if (!problem)
        problem = read_all(context, &at, trace);
    wt_cursor_close(&at);
    context->present = !problem;
    if (problem) {
        wt_note(notes, "%s is left out: %s", context->path, problem);
        wt_vec_free(&context->frame_ms);
        wt_vec_free(&context->compiles);
        *context = (struct wt_context){.path = context->path};
    }
}

void wt_context_free(struct wt_context *context)
{
    free(context->path);
    wt_vec_free(&context->frame_ms);
    wt_vec_free(&context->compiles);
}

void wt_context_reread(const struct wt_context *context, struct wt_cursor *cursor)
{
    *cursor = (struct wt_cursor){0};
    const char *problem =
        context->present ? wt_cursor_open(cursor, context->path, context->records) : NULL;
    if (problem) {
        wt_fail("%s changed while it was read: %s", context->path, problem);
        cursor->limit = 0;
    }
}
