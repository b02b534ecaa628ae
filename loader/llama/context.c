#include "loader/llama/context.h"

#include <string.h>

#include "format/units.h"

#define IDLE_NS (250 * WT_MS)
#define UNUSED_NS                                                                  \
    (5 * WT_SECOND) /* after which outputs that nobody has fetched were not wanted \
                     */
#define SLEPT_NS WT_MS
#define WARM_UP_TOKENS 2
#define FETCHED 2 /* in a token's is_output */

static void advance(struct wt_llama_context *context, const struct wt_llama_mark *mark,
                    enum wtrace_phase next)
{
    if (mark->time_ns >= context->latest.time_ns) {
        context->data.phase_ns[context->phase] += mark->time_ns - context->latest.time_ns;
        context->latest = *mark;
    }
    context->phase = next;
}

static const struct wt_llama_row *row_of(const GArray *rows, uint16_t sequence)
{
    WT_EACH (const struct wt_llama_row, row, rows)
        if (row->sequence == sequence % WT_LLAMA_SEQUENCES)
            return row;
    return NULL;
}

/* The outputs that it fetched; or for a program that we do not see fetch, by where it goes on. */
static uint32_t count_emitted(const struct wt_llama_context *context,
                              const struct wt_llama_row *row, const struct wt_llama_row *next)
{
    bool generates = next && !next->is_new && !next->is_prompt;
    if (generates && row->share.drafted && next->pos >= row->pos)
        return MIN((uint32_t)(next->pos - row->pos), row->tokens);
    if (row->fetched || generates)
        return MAX(row->fetched, 1);
    return !row->is_prompt && !context->is_fetched_by_index;
}

/* `next` is the next batch's rows, or NULL. */
static void close_window(struct wt_llama_context *context, const GArray *next)
{
    struct wtrace_window_data *data = &context->data;
    GArray *shares = NULL;
    data->accepted = -1;
    WT_EACH (struct wt_llama_row, row, context->rows) {
        const struct wt_sequence *sequence = &context->sequences.all[row->sequence];
        row->share.emitted = count_emitted(context, row, row_of(next, row->sequence));
        if (row->is_prompt && (row->share.emitted || row->outputs))
            row->share.arrived_ns = wt_take_arrival(&context->world->arrivals, sequence->length,
                                                    sequence->start_ns, sequence->began_idle);
        data->accepted += (int32_t)row->share.emitted;
        WT_ADD(&shares, struct wt_share) = row->share;
    }
    data->end_ns = context->latest.time_ns;
    context->is_open = false;
    context->world->emit(context->world, context,
                         &(struct wt_llama_window){data, &context->start, &context->latest,
                                                   WT_FIRST(shares, struct wt_share),
                                                   wt_count(shares)});
    wt_array_free(&shares);
}

static bool has_waited(const struct wt_llama_context *context, const struct wt_llama_mark *mark)
{
    const struct wt_llama_mark *latest = &context->latest;
    uint64_t slept_ns =
        mark->totals.state_ns[WT_CAUSE_WAIT] - latest->totals.state_ns[WT_CAUSE_WAIT];
    if (context->is_open && !context->has_returned && !context->has_results)
        return false;
    return mark->time_ns - latest->time_ns >= IDLE_NS ||
           (mark->tid == latest->tid && slept_ns >= SLEPT_NS);
}

static void open_window(struct wt_llama_context *context, const GArray *tokens,
                        const struct wt_llama_mark *mark)
{
    struct wtrace_window_data *data = &context->data;
    struct wt_llama_world *world = context->world;
    const struct wt_llama_row *first = WT_FIRST(context->rows, struct wt_llama_row);
    wt_array_truncate(context->tokens, 0);
    memcpy(wt_array_extend(&context->tokens, sizeof(struct wt_llama_token), tokens->len),
           tokens->data, tokens->len * sizeof(struct wt_llama_token));
    memset(data->phase_ns, 0, sizeof data->phase_ns);
    data->start_ns = context->start.time_ns;
    data->tokens = (int32_t)tokens->len;
    data->pos = first->pos;
    data->flags = 0;
    data->win = data->win % INT32_MAX + 1;
    WT_EACH (struct wt_llama_row, row, context->rows) {
        struct wt_sequence *sequence = &context->sequences.all[row->sequence];
        if (row->is_new) {
            data->req = (int32_t)(row->share.request % INT32_MAX);
            data->win = 0;
            data->decode_ns = data->start_ns;
            sequence->start_ns = sequence->start_ns ? sequence->start_ns : mark->time_ns;
        }
        if (row->is_prompt && row->outputs <= 1)
            row->share.repeated_tokens =
                wt_count_repeats(world->repeats, WT_FIRST(tokens, struct wt_llama_token),
                                 tokens->len, row->sequence, (uint32_t)row->share.request);
        data->flags |= (row->is_new && row->share.flags ? WTRACE_FIRST : 0) |
                       (row->is_prompt ? WTRACE_WITH_PROMPT : 0);
    }
    context->phase = WTRACE_OTHER;
    advance(context, mark, WTRACE_RUN);
    context->hints = (struct wt_llama_hints){.hides_outputs = context->hints.hides_outputs};
    context->is_open = true;
    context->has_returned = context->has_results = context->is_done = context->is_accepted = false;
}

void wt_llama_decode(struct wt_llama_context *context, const GArray *tokens,
                     const struct wt_llama_mark *mark)
{
    GArray *rows = wt_rows_of(WT_FIRST(tokens, struct wt_llama_token), wt_count(tokens));
    context->hints.has_waited = has_waited(context, mark);
    bool carries_on = wt_classify_rows(&context->sequences, rows, context->hints);
    bool is_busy =
        carries_on || (context->is_open && !context->has_returned && !context->has_results);
    if (context->is_open) { /* the gap before a new prompt is the wait for work, and no window's */
        if (is_busy)
            advance(context, mark, WTRACE_OTHER);
        close_window(context, rows);
    }
    if (!is_busy ||
        !context->latest.time_ns) /* else one that was closed as idle had only stalled */
        context->latest = *mark;
    context->start = context->latest;
    wt_advance_sequences(&context->sequences, rows, context->hints, &context->world->next_request);
    wt_array_free(&context->rows);
    context->rows = rows;
    open_window(context, tokens, mark);
}

static void fetch(struct wt_llama_context *context, struct wt_llama_token *token, uint64_t time_ns)
{
    struct wt_llama_row *row = (struct wt_llama_row *)row_of(context->rows, token->sequence);
    row->fetched += token->is_output != FETCHED && (!row->is_prompt || !row->fetched);
    row->share.emitted_ns = time_ns;
    context->sequences.all[row->sequence].in_prompt = false;
    token->is_output = FETCHED;
}

/* A negative index counts the outputs from the last. */
static struct wt_llama_token *token_at(const struct wt_llama_context *context, int32_t index)
{
    if (index >= 0)
        return (size_t)index < context->tokens->len
                   ? &WT_AT(context->tokens, struct wt_llama_token, index)
                   : NULL;
    for (size_t i = context->tokens->len; i--;)
        if (WT_AT(context->tokens, struct wt_llama_token, i).is_output && !++index)
            return &WT_AT(context->tokens, struct wt_llama_token, i);
    return NULL;
}

static void take_fetch(struct wt_llama_context *context, const struct wt_llama_event *event)
{
    struct wt_llama_token *token =
        event->kind == WT_LLAMA_FETCH ? token_at(context, (int32_t)event->a) : NULL;
    context->is_fetched_by_index |= event->kind != WT_LLAMA_FETCH_ALL;
    if (token)
        fetch(context, token, event->mark.time_ns);
    if (event->kind == WT_LLAMA_FETCH)
        return;
    WT_EACH (struct wt_llama_token, each, context->tokens) {
        if (row_of(context->rows, each->sequence)->fetched ||
            !(each->is_output || context->hints.hides_outputs))
            continue;
        fetch(context, each, event->mark.time_ns);
        if (event->kind == WT_LLAMA_FETCH_NEXT)
            break;
    }
}

/* llama_decode may return before a GPU is done. Whatever fetches an output first synchronises,
 * so the results are there by the next call after that one. */
void wt_llama_use(struct wt_llama_context *context, const struct wt_llama_event *event)
{
    enum wt_llama_kind kind = event->kind;
    if (!context->is_open || (kind == WT_LLAMA_RETURNED && context->has_returned))
        return;
    bool had_results = context->has_results;
    context->has_results |= (context->hints.was_synchronized && kind != WT_LLAMA_RETURNED) ||
                            kind == WT_LLAMA_FETCH_NEXT || kind == WT_LLAMA_DONE;
    context->has_returned |= kind == WT_LLAMA_RETURNED;
    context->is_done |= kind == WT_LLAMA_DONE || kind == WT_LLAMA_EMBEDDING;
    context->hints.was_synchronized |= kind == WT_LLAMA_SYNCHRONIZE;
    if (kind == WT_LLAMA_FETCH || kind == WT_LLAMA_FETCH_ALL || kind == WT_LLAMA_FETCH_NEXT)
        take_fetch(context, event);

    if (context->has_results && !had_results)
        WT_EACH (struct wt_llama_row, row, context->rows)
            row->share.emitted_ns = row->fetched ? event->mark.time_ns : 0;

    /* To begin the next request, a server synchronises and hands its prompt to a sampler. */
    bool was_last = context->is_accepted;
    context->is_accepted =
        kind == WT_LLAMA_ACCEPT ||
        (was_last && (kind == WT_LLAMA_SYNCHRONIZE || kind == WT_LLAMA_SAMPLING));
    if (was_last && context->is_accepted)
        return;
    advance(context, &event->mark, context->has_results ? WTRACE_COMMIT : WTRACE_RUN);
}

void wt_llama_draft(struct wt_llama_context *context, const struct wt_llama_event *event)
{
    bool begins = event->kind == WT_LLAMA_DECODE || event->kind == WT_LLAMA_PROCESS;
    context->sequences.speculates = true;
    if (context->is_open && (begins || context->phase == WTRACE_DRAFT))
        advance(context, &event->mark, WTRACE_DRAFT);
}

bool wt_llama_is_drafted_by(const struct wt_llama_context *context, const GArray *tokens,
                            uint32_t tid)
{
    if (!context->is_open || context->start.tid != tid || context->has_results ||
        tokens->len != context->tokens->len)
        return false;
    const struct wt_llama_token *theirs = WT_FIRST(tokens, struct wt_llama_token);
    WT_EACH (const struct wt_llama_token, token, context->tokens) {
        if (token->is_output == FETCHED || token->pos < 0 || token->pos != theirs->pos ||
            token->id != theirs->id)
            return false;
        theirs++;
    }
    return true;
}

void wt_llama_abandon(struct wt_llama_context *context)
{
    context->is_open = false;
    context->latest.time_ns = 0;
}

void wt_llama_clear(struct wt_llama_context *context, const struct wt_llama_mark *mark)
{
    const struct wt_llama_row *first = WT_FIRST(context->rows, struct wt_llama_row);
    bool is_warm_up = context->is_open && first->is_prompt && !first->fetched &&
                      context->data.tokens <= WARM_UP_TOKENS;
    if (context->is_open && !context->has_results &&
        (!context->has_returned || context->hints.was_synchronized))
        advance(context, mark, WTRACE_OTHER);
    if (context->is_open && !is_warm_up)
        close_window(context, NULL);
    else if (is_warm_up && first->is_new &&
             first->share.request + 1 == context->world->next_request)
        context->world->next_request--;
    wt_llama_abandon(context);
    context->sequences = (struct wt_sequences){.all[0].knows_pos = true};
    context->hints.is_cleared = true;
}

void wt_llama_close_if_idle(struct wt_llama_context *context, uint64_t now_ns)
{
    if (!context->is_open)
        return;
    bool has_outputs = false, is_used = true;
    WT_EACH (const struct wt_llama_row, row, context->rows) {
        has_outputs |= row->outputs > 0;
        is_used &= !row->outputs || row->fetched || !context->is_fetched_by_index;
    }
    /* The outputs of a prompt that was cancelled are never fetched. */
    bool is_unwanted = context->has_returned &&
                       (!has_outputs || context->is_done || !context->hints.was_synchronized);
    uint64_t idle_ns = now_ns - MIN(context->latest.time_ns, now_ns);
    if ((context->has_results || is_unwanted) &&
        idle_ns >= (is_used || context->is_done ? IDLE_NS : UNUSED_NS))
        close_window(context, NULL);
}

void wt_llama_context_free(void *freed)
{
    struct wt_llama_context *context = freed;
    wt_array_free(&context->rows);
    wt_array_free(&context->tokens);
    g_free(context);
}
