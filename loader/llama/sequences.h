/* Tells from a context's batches which request each sequence belongs to.
 *
 * A server's batch mixes sequences, so its size says nothing. A sequence carries on if its tokens
 * follow its last batch, or lie inside that where drafts were rejected; else a request begins. */
#ifndef WT_LOADER_LLAMA_SEQUENCES_H
#define WT_LOADER_LLAMA_SEQUENCES_H

#include "analysis/requests/tracker.h"
#include "loader/llama/events.h"

#define WT_LLAMA_SEQUENCES 256 /* llama.cpp's own limit */

struct wt_sequence {
    bool is_known, in_prompt, knows_pos;
    bool was_removed_from, was_shifted; /* since its last batch */
    int32_t next_pos, redo_pos;         /* the second is the lowest at which it can carry on */
    uint32_t batch, length;             /* its last batch, and its prompt's length so far */
    uint64_t request, start_ns;
    bool began_idle;
};

/* One sequence's part of a batch. */
struct wt_llama_row {
    uint16_t sequence;
    int32_t pos, last_pos; /* -1 if they are not known */
    uint32_t tokens, outputs, fetched;
    bool is_new, is_prompt;
    struct wt_share share; /* all but `emitted` and its stamps */
};

/* What else there was since the last batch. */
struct wt_llama_hints {
    uint64_t launch_ns; /* when a request was given a slot, or 0 */
    bool has_waited;    /* the loop slept, for want of work */
    bool is_cleared, was_synchronized;
    bool hides_outputs; /* which tokens are outputs shows only when they are sampled */
};

struct wt_sequences {
    struct wt_sequence all[WT_LLAMA_SEQUENCES];
    uint32_t batches;
    bool speculates; /* ever; it then makes samplers and cuts sequences at every step */
};

/* An array of struct wt_llama_row, in the order of their first tokens. */
GArray *wt_rows_of(const struct wt_llama_token *tokens, size_t count);

/* Sets `is_new` and `is_prompt` of each row. Returns whether any carries on. */
bool wt_classify_rows(const struct wt_sequences *sequences, GArray *rows,
                      struct wt_llama_hints hints);

/* Moves each sequence past its row, and fills in the rows' shares. New requests are numbered from
 * *next_request on. */
void wt_advance_sequences(struct wt_sequences *sequences, GArray *rows, struct wt_llama_hints hints,
                          uint64_t *next_request);

#endif
