#include "loader/llama/sequences.h"

GArray *wt_rows_of(const struct wt_llama_token *tokens, size_t count)
{
    GArray *rows = NULL;
    uint16_t row_of[WT_LLAMA_SEQUENCES] = {0};
    for (const struct wt_llama_token *token = tokens; token < tokens + count; token++) {
        uint16_t *number = &row_of[token->sequence % WT_LLAMA_SEQUENCES];
        if (!*number || !rows) {
            WT_ADD(&rows, struct wt_llama_row) = (struct wt_llama_row){
                .sequence = token->sequence % WT_LLAMA_SEQUENCES, .pos = MAX(token->pos, -1)};
            *number = (uint16_t)rows->len;
        }
        struct wt_llama_row *row = &WT_AT(rows, struct wt_llama_row, *number - 1);
        row->last_pos = MAX(token->pos, -1);
        row->tokens++;
        row->outputs += token->is_output != 0;
    }
    return rows;
}

/* llama_batch_get_one(): one sequence, with no positions, whose last token alone is output. */
static void classify_plain(const struct wt_sequence *sequence, struct wt_llama_row *row,
                           struct wt_llama_hints hints)
{
    bool prompt_goes_on = sequence->length && !hints.was_synchronized;
    row->is_prompt = row->tokens > 1;
    row->is_new = !sequence->is_known || hints.is_cleared || (row->is_prompt && !prompt_goes_on);
}

static void classify(const struct wt_sequence *sequence, struct wt_llama_row *row,
                     struct wt_llama_hints hints)
{
    bool can_be_generated = hints.hides_outputs ? row->tokens == 1 : row->outputs == row->tokens;
    bool follows = row->pos > 0 && row->pos >= sequence->redo_pos;
    if (!sequence->is_known) { /* it may have begun before the capture did */
        row->is_new = true;
        row->is_prompt = !can_be_generated || !row->pos || hints.launch_ns;
    } else if (sequence->in_prompt) {
        row->is_new = !follows;
        row->is_prompt = true;
    } else {
        row->is_new = !can_be_generated ||
                      !(sequence->was_shifted || (follows && row->pos <= sequence->next_pos));
        row->is_prompt = row->is_new;
    }
}

/* A request whose whole prompt is cached looks like the one before it going on. But a server then
 * makes a sampler and cuts the sequence, and has been without the old request for a moment. */
static bool is_relaunched(const struct wt_sequences *sequences, const struct wt_llama_row *row,
                          struct wt_llama_hints hints, bool is_explained)
{
    const struct wt_sequence *sequence = &sequences->all[row->sequence];
    if (!hints.launch_ns || !sequence->was_removed_from || sequence->was_shifted)
        return false;
    return sequence->batch != sequences->batches
               ? !sequence->in_prompt || hints.has_waited
               : hints.has_waited || (!is_explained && !sequences->speculates &&
                                      !sequence->in_prompt && row->tokens == 1);
}

bool wt_classify_rows(const struct wt_sequences *sequences, GArray *rows,
                      struct wt_llama_hints hints)
{
    bool has_new = false, carries_on = false;
    WT_EACH (struct wt_llama_row, row, rows) {
        (row->pos < 0 ? classify_plain : classify)(&sequences->all[row->sequence], row, hints);
        has_new |= row->is_new;
    }
    WT_EACH (struct wt_llama_row, row, rows) {
        if (row->pos >= 0 && is_relaunched(sequences, row, hints, has_new))
            has_new = row->is_new = row->is_prompt = true;
        carries_on |= !row->is_new;
    }
    return carries_on;
}

static void begin_request(struct wt_sequence *sequence, struct wt_llama_row *row,
                          struct wt_llama_hints hints, uint64_t id)
{
    sequence->request = id;
    sequence->start_ns = hints.launch_ns;
    sequence->began_idle = hints.has_waited;
    sequence->length = (uint32_t)MAX(row->pos, 0);
    if (row->is_prompt || hints.is_cleared)
        row->share.flags = WT_REQUEST_KNOWS_START | WT_REQUEST_KNOWS_PROMPT |
                           (row->pos >= 0 ? WT_REQUEST_KNOWS_CACHE : 0);
    row->share.cached_tokens = row->is_prompt ? sequence->length : 0;
    row->share.start_ns = row->is_prompt ? hints.launch_ns : 0;
}

void wt_advance_sequences(struct wt_sequences *sequences, GArray *rows, struct wt_llama_hints hints,
                          uint64_t *next_request)
{
    sequences->batches++;
    WT_EACH (struct wt_llama_row, row, rows) {
        struct wt_sequence *sequence = &sequences->all[row->sequence];
        if (row->pos < 0 && sequence->knows_pos) {
            row->pos = sequence->next_pos;
            row->last_pos = (int32_t)MIN((int64_t)row->pos + row->tokens - 1, INT32_MAX);
        }
        if (row->is_new)
            begin_request(sequence, row, hints, (*next_request)++);
        row->share.request = sequence->request;
        row->share.shifts = sequence->was_shifted && !row->is_prompt;
        row->share.prompt_tokens = row->is_prompt ? row->tokens : 0;
        row->share.drafted = row->is_prompt ? 0 : row->tokens - 1;

        /* An embedding's prompt asks for every output; a sample from it ends it all the same. All
         * tokens of an image share a position, and a recurrent model verifies drafts twice. */
        sequence->in_prompt = row->is_prompt && row->outputs != 1;
        sequence->length = row->is_prompt ? sequence->length + row->tokens : 0;
        sequence->next_pos = MIN(row->last_pos, INT32_MAX - 1) + 1;
        sequence->redo_pos = row->share.drafted ? row->pos
                             : sequence->in_prompt && row->last_pos == row->pos && row->tokens > 1
                                 ? row->pos
                                 : sequence->next_pos;
        sequence->knows_pos = row->pos >= 0;
        sequences->speculates |= row->share.drafted > 0;
        sequence->batch = sequences->batches;
        sequence->is_known = true;
        sequence->was_removed_from = sequence->was_shifted = false;
    }
}
