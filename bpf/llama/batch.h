/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * Which tokens of a llama.cpp batch are a prompt's. Plain logic, which the tests compile natively.
 *
 * A server's batch mixes sequences, so its size says nothing. A token is generated if its output
 * is asked for, and it carries on where its sequence's last batch was: right after it, or inside
 * it when drafts were rejected.
 */
#ifndef WT_BPF_LLAMA_BATCH_H
#define WT_BPF_LLAMA_BATCH_H

#include <stdint.h>

#define WT_LLAMA_SEQUENCES 256 /* llama.cpp's own limit */
#define WT_LLAMA_MAX_TOKENS (1 << 20)

/* struct llama_batch of llama.h, since October 2024. */
struct wt_llama_batch {
    int32_t n_tokens;
    uint64_t token, embd, pos, n_seq_id, seq_id, logits;
};

struct wt_llama_sequence {
    uint32_t batch;   /* the last that held it, from 1 */
    int32_t redo_pos; /* the lowest position at which generation can go on */
    int32_t next_pos;
    uint32_t in_prompt; /* its last token had no output */
};

/* What a batch held. */
struct wt_llama_tally {
    uint32_t outputs, generated, prompt_tokens, new_prompts;
};

static inline __attribute__((always_inline)) void
wt_llama_tally_token(struct wt_llama_tally *tally, struct wt_llama_sequence *sequence,
                     uint32_t batch, int32_t pos, int output)
{
    int follows = sequence->batch && pos == sequence->next_pos;
    int goes_on = sequence->batch ? pos >= sequence->redo_pos && pos <= sequence->next_pos
                                  : pos > 0; /* it began before the capture did */
    int same_prompt = sequence->in_prompt && follows;
    int generated = output && goes_on && !sequence->in_prompt;

    tally->outputs += output != 0;
    tally->generated += generated != 0;
    tally->prompt_tokens += !generated;
    tally->new_prompts += !generated && !same_prompt;
    if (!generated || sequence->batch != batch)
        sequence->redo_pos = (int32_t)((uint32_t)pos + 1);
    sequence->next_pos = (int32_t)((uint32_t)pos + 1);
    sequence->in_prompt = !output;
    sequence->batch = batch;
}

#endif
