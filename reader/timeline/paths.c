/* The late spans' critical paths on the timeline: a track for each thread, and an arrow from each
 * waker to the thread that it woke. */
#include "analysis/path/timed.h"
#include "reader/output/stack.h"
#include "reader/timeline/timeline.h"
#include "reader/why/chain.h"

static json_object *arguments_of(const struct wt_piece *piece, const struct wt_ctx_span *span,
                                 const struct wt_definitions *definitions)
{
    json_object *args = json_object_new_object();
    GString *call = g_string_new(NULL);
    wt_append_call(call, piece->is.object);
    wt_put_text(args, "call", call->len ? call->str : NULL);
    wt_put_text(args, "waits_for", piece->waits_for ? piece->waits_for->thread : NULL);
    g_string_free(call, TRUE);
    uint32_t stack = wt_main_stack(span, piece->culprit);
    if (stack)
        wt_put_stack(args, wt_find_stack(definitions, stack));
    return args;
}

static void write_path(const struct wt_ctx_span *span, const struct wt_ctx_steps *steps,
                       void *visitor)
{
    struct wt_writer *writer = visitor;
    const struct wt_definitions *definitions = &writer->trace->run.evidence.definitions;
    GArray *pieces = wt_pieces_of(steps, definitions), *slices = NULL;
    WT_EACH (const struct wt_piece, piece, pieces) {
        double start_us = (double)span->start_ns / 1e3 + (double)piece->start_us,
               us = (double)(piece->end_us - piece->start_us);
        struct wt_slice slice = wt_place_on_path(writer, piece->is.task, start_us, us);
        bool spins = piece->waits_for && piece->is.state == WT_CAUSE_ON_CPU;
        wt_write_slice(writer, slice, spins ? "spin" : wt_cause(piece->is.state)->name,
                       arguments_of(piece, span, definitions));
        WT_ADD(&slices, struct wt_slice) = slice;
        if (piece->woken_by)
            wt_write_arrow(writer, "wake", WT_AT(slices, struct wt_slice, piece->woken_by - 1),
                           slice);
        const struct wt_culprit *culprit = wt_find_culprit(definitions, piece->culprit);
        if (culprit && culprit->by)
            wt_write_slice(writer, wt_place_on_path(writer, culprit->by, start_us, us),
                           wt_deed_of(culprit), NULL);
    }
    wt_array_free(&slices);
    wt_array_free(&pieces);
}

void wt_write_paths(struct wt_writer *writer)
{
    wt_visit_timed_paths(&writer->trace->run, write_path, writer);
}
