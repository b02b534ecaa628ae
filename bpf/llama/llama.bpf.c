/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * Window records from an unmodified llama.cpp. Every probe is on a function's entry: a return
 * probe rewrites the stack, and a C++ exception thrown through it would end the target.
 */
#include <linux/ptrace.h>

#include "bpf/llama/batch.h"
#include "bpf/loop.h"

#include <bpf/bpf_tracing.h>

#define CONTEXTS 8
#define LOOP_ID 0x6c6c616d6100ULL
#define IDLE_AFTER_NS 250000000ULL

enum window_state {
    CLOSED,
    OPEN,
    BUSY /* a probe or the loader's idle check is changing it */
};

/* One llama_context. When it is freed the next takes its place, and goes on in its file. */
struct context {
    uint64_t address, state;
    uint32_t cookie, tid, batches;
    uint32_t syncs, armed, sampled; /* in the open window */
    uint32_t cleared;               /* its memory was cleared since the last batch */
    uint64_t decode_ns, results_ns, active_ns;
    struct wt_llama_tally tally;
    struct wtrace_window_data data;
    struct wt_llama_sequence sequences[WT_LLAMA_SEQUENCES];
};

WT_MAP(llama_contexts, ARRAY, CONTEXTS, uint32_t, struct context, 0);
WT_MAP(llama_threads, LRU_HASH, 1024, uint32_t, uint32_t,
       0);                                                 /* the context that each last decoded */
WT_MAP(llama_unreadable, ARRAY, 1, uint32_t, uint64_t, 0); /* batches */

static __always_inline uint32_t cookie_of(struct pt_regs *regs)
{
    return (uint32_t)bpf_get_attach_cookie(regs);
}

/* A context with its loop, held against the idle check. */
struct held {
    struct wt_capture *capture;
    struct context *context;
    struct wt_loop *loop;
    uint32_t index;
    uint64_t was;
};

static __always_inline bool hold(struct held *held, struct wt_capture *capture, uint32_t slot)
{
    held->capture = capture;
    held->context = bpf_map_lookup_elem(&llama_contexts, &slot);
    if (!capture || !held->context || !held->context->address)
        return false;
    held->index = wt_loop_index(LOOP_ID + slot, WT_TRACE_WINDOWS, held->context->cookie);
    held->loop = loop_at(capture, held->index);
    if (!held->loop)
        return false;
    held->was = __sync_lock_test_and_set(&held->context->state, BUSY);
    return held->was != BUSY;
}

static __always_inline bool hold_threads_context(struct held *held, struct pt_regs *regs)
{
    uint32_t tid = (uint32_t)bpf_get_current_pid_tgid();
    const uint32_t *slot = bpf_map_lookup_elem(&llama_threads, &tid);
    return slot && hold(held, capture_of_target(cookie_of(regs)), *slot);
}

__noinline uint32_t slot_of(uint64_t address, uint32_t cookie, uint64_t add)
{
    for (uint32_t i = 0; i < 2 * CONTEXTS; i++) {
        uint32_t slot = i % CONTEXTS;
        struct context *context = bpf_map_lookup_elem(&llama_contexts, &slot);
        if (!context)
            break;
        if (i < CONTEXTS ? context->address == address && context->cookie == cookie
                         : add && !__sync_val_compare_and_swap(&context->address, 0, address)) {
            context->cookie = cookie;
            return slot;
        }
    }
    return CONTEXTS;
}

static __always_inline void note_activity(const struct held *held)
{
    held->context->active_ns = target_now(held->capture);
    held->context->tid = read_totals(held->capture, held->loop);
}

/* Sends the open window, which ends at the last activity. */
static __noinline void close_window(const struct held *held)
{
    struct context *context = held->context;
    struct wtrace_window_data *data = &context->data;
    uint64_t results_ns = context->results_ns ? context->results_ns : context->active_ns;
    /* A program with its own sampler, or with none, uses each output that it asked for. */
    uint32_t emitted = context->sampled ? context->sampled : context->tally.generated;
    data->accepted = (int32_t)growth(1, emitted);
    data->end_ns = context->active_ns;
    data->phase_ns[WTRACE_RUN] = results_ns - context->decode_ns;
    data->phase_ns[WTRACE_COMMIT] = data->end_ns - results_ns;
    send_window(held->capture, held->loop, held->index, data, context->tid);
    open_span(held->capture, held->loop, WTRACE_LOOP_IDLE, data->end_ns, context->tid);
}

struct walk {
    struct wt_llama_batch batch;
    struct wt_llama_tally tally;
    int32_t first_pos;
    uint32_t slot, failed;
};

static __always_inline long read_item(void *to, uint32_t size, uint64_t array, uint64_t i)
{
    return array ? bpf_copy_from_user(to, size, (const void *)(array + i * size)) : 0;
}

static long walk_token(uint32_t i, struct walk *walk)
{
    const struct wt_llama_batch *batch = &walk->batch;
    uint8_t output = (int32_t)i == batch->n_tokens - 1;
    uint32_t id = 0, slot = walk->slot;
    uint64_t ids = 0;
    int32_t pos = 0;
    struct context *context = bpf_map_lookup_elem(&llama_contexts, &slot);
    if (!context || read_item(&output, sizeof output, batch->logits, i) ||
        read_item(&ids, sizeof ids, batch->seq_id, i) || read_item(&id, sizeof id, ids, 0) ||
        read_item(&pos, sizeof pos, batch->pos, i) || pos < 0) {
        walk->failed = 1;
        return 1;
    }
    if (!i)
        walk->first_pos = pos;
    wt_llama_tally_token(&context->tally, &context->sequences[id % WT_LLAMA_SEQUENCES],
                         context->batches, pos, output);
    return 0;
}

/* llama_batch_get_one(): one sequence, with no positions, whose last token alone is output. */
static __always_inline void tally_plain_batch(struct context *context, uint32_t tokens)
{
    bool in_prompt = context->data.flags & WTRACE_WITH_PROMPT && !context->syncs;
    context->tally.outputs = 1;
    context->tally.generated = tokens == 1;
    context->tally.prompt_tokens = tokens == 1 ? 0 : tokens;
    context->tally.new_prompts = context->cleared || (tokens > 1 && !in_prompt);
}

static __always_inline bool read_batch(struct walk *walk, struct pt_regs *regs)
{
#ifdef __TARGET_ARCH_x86
    uint64_t address = PT_REGS_SP(regs) + 8; /* by value, above the return address */
#else
    uint64_t address = PT_REGS_PARM2(regs);
#endif
    const struct wt_llama_batch *batch = &walk->batch;
    return !bpf_copy_from_user(&walk->batch, sizeof *batch, (const void *)address) &&
           batch->n_tokens > 0 && batch->n_tokens <= WT_LLAMA_MAX_TOKENS &&
           (batch->token || batch->embd);
}

static __always_inline void open_window(const struct held *held, const struct walk *walk)
{
    struct context *context = held->context;
    struct wtrace_window_data *data = &context->data;
    /* The idle check closed the last window, but the generation goes on: that was a stall. */
    bool resumes = context->tally.generated && !context->tally.new_prompts && data->end_ns;
    if (!resumes) {
        note_activity(held);
        open_span(held->capture, held->loop, WTRACE_LOOP_WINDOWS, context->active_ns, context->tid);
    }
    held->loop->state = context->tally.prompt_tokens ? WTRACE_LOOP_PROMPT : WTRACE_LOOP_WINDOWS;
    data->start_ns = held->loop->since_ns;
    data->win++;
    if (context->tally.new_prompts || !data->decode_ns) {
        data->req += data->decode_ns ? (int32_t)context->tally.new_prompts : 0;
        data->win = 0;
        data->decode_ns = data->start_ns;
    }
    data->tokens = walk->batch.n_tokens;
    data->pos = walk->first_pos;
    data->flags = (context->tally.new_prompts ? WTRACE_FIRST : 0) |
                  (context->tally.prompt_tokens ? WTRACE_WITH_PROMPT : 0);
    context->decode_ns = context->active_ns;
    context->results_ns = 0;
    context->syncs = context->armed = context->sampled = context->cleared = 0;
}

SEC("uprobe")
int on_decode(struct pt_regs *regs)
{
    struct wt_capture *capture = capture_of_target(cookie_of(regs));
    if (!capture)
        return 0;
    struct walk walk = {.slot = slot_of(PT_REGS_PARM1(regs), cookie_of(regs), 1)};
    struct held held;
    if (!hold(&held, capture, walk.slot)) {
        __sync_fetch_and_add(&capture->unplaced, capture->on);
        return 0;
    }
    struct context *context = held.context;
    uint32_t tid = (uint32_t)bpf_get_current_pid_tgid();
    bpf_map_update_elem(&llama_threads, &tid, &walk.slot, BPF_ANY);

    walk.tally = context->tally;
    context->tally = (struct wt_llama_tally){0};
    context->batches++;
    walk.failed = !read_batch(&walk, regs);
    if (!walk.failed && walk.batch.pos)
        bpf_loop((uint32_t)walk.batch.n_tokens, walk_token, &walk, 0);
    else if (!walk.failed)
        tally_plain_batch(context, (uint32_t)walk.batch.n_tokens);

    struct wt_llama_tally tally = context->tally;
    if (held.was == OPEN) {
        /* The gap before a new prompt is the server's wait for work, and is no window's. */
        if (tally.generated || !tally.new_prompts || !context->results_ns)
            note_activity(&held);
        context->tally = walk.tally;
        close_window(&held);
        context->tally = tally;
    } else {
        context->active_ns = target_now(capture);
    }
    if (walk.failed) {
        uint64_t *unreadable = bpf_map_lookup_elem(&llama_unreadable, &(uint32_t){0});
        if (unreadable)
            __sync_fetch_and_add(unreadable, 1);
        held.loop->lost += capture->on;
        context->data.end_ns = 0;
    } else {
        open_window(&held, &walk);
    }
    context->state = walk.failed ? CLOSED : OPEN;
    return 0;
}

/* llama_decode may return before a GPU is done. Whatever fetches an output first synchronises,
 * so the results are there by the next call after that one. */
SEC("uprobe")
int on_synchronize(struct pt_regs *regs)
{
    struct held held;
    if (!hold(&held, capture_of_target(cookie_of(regs)),
              slot_of(PT_REGS_PARM1(regs), cookie_of(regs), 0)))
        return 0;
    struct context *context = held.context;
    if (held.was == OPEN && !context->results_ns) {
        note_activity(&held);
        if (context->syncs)
            context->results_ns = context->active_ns;
    }
    context->syncs++;
    context->armed = 1;
    context->state = held.was;
    return 0;
}

SEC("uprobe")
int on_sampler_apply(struct pt_regs *regs)
{
    struct held held;
    if (!hold_threads_context(&held, regs))
        return 0;
    if (held.was == OPEN && held.context->syncs && !held.context->results_ns) {
        note_activity(&held);
        held.context->results_ns = held.context->active_ns;
    }
    held.context->state = held.was;
    return 0;
}

/* A chain hands each token to all its samplers, and a prompt's tokens are accepted too. So only
 * the first call after a fetch of outputs is a sampled token. */
SEC("uprobe")
int on_sampler_accept(struct pt_regs *regs)
{
    struct held held;
    if (!hold_threads_context(&held, regs))
        return 0;
    struct context *context = held.context;
    if (held.was == OPEN && context->armed && context->sampled < context->tally.outputs) {
        note_activity(&held);
        if (!context->results_ns)
            context->results_ns = context->active_ns;
        context->sampled++;
    }
    context->armed = 0;
    context->state = held.was;
    return 0;
}

static __always_inline void end_generation(const struct held *held)
{
    if (held->was == OPEN) {
        if (!held->context->results_ns)
            note_activity(held);
        close_window(held);
    }
    held->context->cleared = 1;
    held->context->data.end_ns = 0;
    held->context->state = CLOSED;
}

SEC("uprobe")
int on_memory_clear(struct pt_regs *regs)
{
    struct held held;
    if (hold_threads_context(&held, regs))
        end_generation(&held);
    return 0;
}

SEC("uprobe")
int on_free(struct pt_regs *regs)
{
    struct held held;
    if (!hold(&held, capture_of_target(cookie_of(regs)),
              slot_of(PT_REGS_PARM1(regs), cookie_of(regs), 0)))
        return 0;
    end_generation(&held);
    held.context->address = 0;
    return 0;
}

/* The loader runs this for each context: a request's last window has no decode after it. */
SEC("raw_tp")
int close_if_idle(const uint64_t *arguments)
{
    struct wt_capture *capture = the_capture();
    uint32_t slot = (uint32_t)arguments[0];
    const struct context *seen = bpf_map_lookup_elem(&llama_contexts, &slot);
    bool ending = arguments[1];
    if (!capture || !seen || seen->state != OPEN || !seen->results_ns ||
        (!ending && growth(seen->active_ns, target_now(capture)) < IDLE_AFTER_NS))
        return 0;
    struct held held;
    if (!hold(&held, capture, slot))
        return 0;
    bool idle = held.was == OPEN && held.context->results_ns;
    if (idle)
        close_window(&held);
    held.context->state = idle ? CLOSED : held.was;
    return 0;
}
