#include "reader/input/context.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "reader/message.h"

char *wt_context_path(const char *trace)
{
    static const char *const endings[] = {".ctx", ".ctx", ".ctx.gz"};
    int length = (int)strlen(trace), stem = length - (g_str_has_suffix(trace, ".gz") ? 3 : 0);
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        char *path = g_strdup_printf("%.*s%s", i ? stem : length, trace, endings[i]);
        if (!access(path, F_OK))
            return path;
        g_free(path);
    }
    return g_strconcat(trace, ".ctx", NULL);
}

static bool is_past_a_limit(const struct wt_evidence *evidence, uint64_t spans, const char *name)
{
    return wt_is_past(WT_LIMIT_SPANS, spans, name) ||
           wt_is_past(WT_LIMIT_COMPILES, wt_count(evidence->compiles), name) ||
           wt_is_past(WT_LIMIT_REQUESTS, wt_map_count(&evidence->requests), name);
}

static const char *read_all(struct wt_evidence *evidence, struct wt_cursor *at,
                            struct wt_identity trace, uint32_t kinds)
{
    static const char foreign[] = "it is from another capture";
    const struct wt_ctx_record *record = &at->record;
    if (!wt_cursor_next(at, ~0U) || record->kind != WT_CTX_CAPTURE)
        return "it does not begin with the capture's facts";
    if (record->capture.trace_kind != trace.kind)
        return foreign;
    bool named = false;
    uint64_t spans = 0;
    do {
        if (record->kind == WT_CTX_TRACE_ID &&
            (!trace.has_record || record->trace_id.hash != trace.hash))
            return foreign;
        named |= record->kind == WT_CTX_TRACE_ID;
        spans += record->kind == WT_CTX_SPAN;
        wt_evidence_add(evidence, record);
        *at->is_refused = is_past_a_limit(evidence, spans, at->source.name);
    } while (
        wt_cursor_next(at, kinds | WT_CTX_BIT(TRACE_ID) | WT_CTX_BIT(COUNTS) | WT_CTX_BIT(GAP)));
    if (trace.has_record && !named)
        return evidence->counts.end ? foreign : "it ends before it names its trace";
    return at->source.failed ? "it could not be read to its end" : NULL;
}

static void replay(const void *context, uint32_t kinds, wt_record_visitor *visit, void *visitor)
{
    struct wt_cursor at;
    wt_context_reread(context, &at);
    while (wt_cursor_next(&at, kinds))
        visit(&at.record, visitor);
    wt_cursor_close(&at);
}

void wt_context_load(struct wt_context *context, struct wt_run *run, const char *trace_path,
                     struct wt_identity trace, uint32_t kinds, GPtrArray *notes, bool *is_refused)
{
    *context =
        (struct wt_context){.path = strcmp(trace_path, "-") ? wt_context_path(trace_path) : NULL};
    context->is_refused = is_refused;
    run->stream = (struct wt_record_stream){replay, context};
    run->evidence.range = WT_ALL_TIME;
    struct stat status;
    if (!context->path || stat(context->path, &status))
        return;
    struct wt_cursor at = {0};
    const char *problem = S_ISREG(status.st_mode) ? wt_cursor_open(&at, context->path, UINT64_MAX,
                                                                   WT_LIMIT_LOADED_MIB, is_refused)
                                                  : "it is not a regular file";
    if (!problem)
        problem = read_all(&run->evidence, &at, trace, kinds);
    context->bytes = problem ? 0 : at.read;
    wt_cursor_close(&at);
    if (problem && !*is_refused) {
        wt_note(notes, "%s is left out: %s", context->path, problem);
        wt_evidence_free(&run->evidence);
    }
}

void wt_context_narrow(struct wt_run *run, struct wt_range range)
{
    wt_evidence_free(&run->evidence);
    run->evidence.range = range;
    struct wt_cursor at;
    wt_context_reread(run->stream.source, &at);
    at.memory_limit = WT_LIMIT_LOADED_MIB;
    while (wt_cursor_next(&at, ~0U))
        wt_evidence_add(&run->evidence, &at.record);
    wt_cursor_close(&at);
}

void wt_context_reread(const struct wt_context *context, struct wt_cursor *cursor)
{
    *cursor = (struct wt_cursor){0};
    const char *problem = context->bytes
                              ? wt_cursor_open(cursor, context->path, context->bytes,
                                               WT_LIMIT_REPLAYED_MIB, context->is_refused)
                              : NULL;
    if (problem) {
        wt_fail("%s changed while it was read: %s", context->path, problem);
        cursor->limit = 0;
    }
}
