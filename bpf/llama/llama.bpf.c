/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * The calls of an unmodified llama.cpp or Ollama. Whose a batch is shows only in later calls, so
 * the loader builds these windows. None is a return probe: that rewrites the stack, and a C++
 * exception through it, or Go's moving it, would end the target. */
#include <linux/ptrace.h>

#include "bpf/llama/calls.h"
#include "bpf/loop.h"

#include <bpf/bpf_tracing.h>

WT_MAP(llama_latest, LRU_HASH, 1024, uint32_t, uint32_t, 0);        /* each thread's last call */
WT_MAP(llama_lost, ARRAY, WT_MAX_PROCESSES, uint32_t, uint64_t, 0); /* decodes that found no room */

/* struct llama_batch of llama.h, since October 2024. */
struct batch {
    int32_t n_tokens;
    uint64_t token, embd, pos, n_seq_id, seq_id, logits;
};

struct walk {
    struct batch batch;
    uint64_t key, sequences; /* the second is Go's array of them */
    uint32_t cookie, failed;
};

static __always_inline uint32_t cookie_of(struct pt_regs *regs)
{
    return (uint32_t)bpf_get_attach_cookie(regs);
}

static __always_inline void *reserve(const struct wt_capture *capture, uint32_t cookie,
                                     const uint32_t size)
{
    struct wt_adapter_message *message =
        capture->on ? bpf_ringbuf_reserve(&wt_ring, size, 0) : NULL;
    if (message)
        *message = (struct wt_adapter_message){
            {WT_MESSAGE_ADAPTER, WT_NO_LOOP, (uint32_t)bpf_get_current_pid_tgid()},
            (uint16_t)cookie,
            (uint16_t)(cookie >> 16),
            size};
    return message;
}

static __always_inline long read_item(void *to, uint32_t size, uint64_t array, uint64_t i)
{
    return array ? bpf_copy_from_user(to, size, (const void *)(array + i * size)) : 0;
}

static __noinline bool read_token(struct wt_llama_token *token, const struct walk *walk, uint32_t i)
{
    const struct batch *batch = &walk->batch;
    uint8_t output = !walk->sequences && (int32_t)i == batch->n_tokens - 1;
    uint64_t ids = 0, sequence = 0;
    token->id = token->pos = -1;
    long failed = read_item(&token->id, sizeof token->id, batch->token, i) |
                  read_item(&token->pos, sizeof token->pos, batch->pos, i) |
                  read_item(&output, sizeof output, batch->logits, i) |
                  read_item(&ids, sizeof ids, batch->seq_id, i);
    failed |= ids ? read_item(&sequence, sizeof(int32_t), ids, 0)
                  : read_item(&sequence, sizeof sequence, walk->sequences, i);
    token->sequence = (uint16_t)sequence;
    token->is_output = output;
    return !failed;
}

struct chunk {
    struct walk *walk;
    struct wt_llama_tokens *message;
    uint32_t first;
};

static long fill_token(uint64_t i, struct chunk *chunk)
{
    barrier_var(i);
    if (i >= WT_LLAMA_CHUNK)
        return 1;
    barrier_var(i);
    chunk->walk->failed |=
        !read_token(&chunk->message->tokens[i], chunk->walk, chunk->first + (uint32_t)i);
    return 0;
}

static long send_chunk(uint32_t number, struct walk *walk)
{
    const struct wt_capture *capture = the_capture();
    struct wt_llama_tokens *message =
        capture ? reserve(capture, walk->cookie | WT_LLAMA_TOKENS << 16, sizeof *message) : NULL;
    if (!capture || !message)
        return 1;
    struct chunk chunk = {walk, message, number * WT_LLAMA_CHUNK};
    message->batch = walk->key;
    message->first = chunk.first;
    message->count =
        (uint32_t)min_u64((uint32_t)walk->batch.n_tokens - chunk.first, WT_LLAMA_CHUNK);
    bpf_loop(message->count, fill_token, &chunk, 0);
    submit(capture, message, sizeof *message);
    return walk->failed != 0;
}

/* Returns how many tokens it has, or WT_LLAMA_UNREADABLE. */
static __always_inline uint64_t send_batch(struct walk *walk)
{
    uint32_t count = (uint32_t)walk->batch.n_tokens;
    if (count > WT_LLAMA_MAX_TOKENS)
        return WT_LLAMA_UNREADABLE;
    bpf_loop((count + WT_LLAMA_CHUNK - 1) / WT_LLAMA_CHUNK, send_chunk, walk, 0);
    return walk->failed ? WT_LLAMA_UNREADABLE : count;
}

static __always_inline bool is_repeat(uint32_t cookie)
{
    uint32_t tid = (uint32_t)bpf_get_current_pid_tgid(),
             *latest = bpf_map_lookup_elem(&llama_latest, &tid);
    if (latest && *latest == cookie)
        return cookie >> 16 & WT_LLAMA_ONCE;
    if (latest)
        *latest = cookie;
    else
        bpf_map_update_elem(&llama_latest, &tid, &cookie, BPF_ANY);
    return false;
}

struct arguments {
    uint64_t values[5];
};

static __noinline bool send_call(struct wt_capture *capture, uint32_t cookie,
                                 const struct arguments *arguments)
{
    if (is_repeat(cookie))
        return true;
    bool has_totals = cookie >> 16 & WT_LLAMA_TOTALS;
    struct wt_llama_call *call =
        has_totals ? reserve(capture, cookie, sizeof *call)
                   : reserve(capture, cookie, offsetof(struct wt_llama_call, totals));
    if (!call)
        return !capture->on;
    __builtin_memcpy(call->arguments, arguments, sizeof call->arguments);
    call->time_ns = target_now(capture);
    if (has_totals)
        read_totals_into(&call->totals, capture, cookie);
    submit(capture, call, has_totals ? sizeof *call : offsetof(struct wt_llama_call, totals));
    return true;
}

static __always_inline void read_arguments(struct arguments *arguments, struct pt_regs *regs,
                                           uint32_t detail)
{
    *arguments = (struct arguments){{PT_REGS_PARM1(regs), PT_REGS_PARM2(regs), PT_REGS_PARM3(regs),
                                     PT_REGS_PARM4(regs), PT_REGS_PARM5(regs)}};
#ifdef __TARGET_ARCH_x86
    uint64_t rax = regs->rax, rbx = regs->rbx, rcx = regs->rcx, rdi = regs->rdi, r14 = regs->r14;
    if (detail & WT_LLAMA_GO)
        *arguments = (struct arguments){{rax, rbx, rcx, rdi, r14}};
    if (detail & WT_LLAMA_STACK)
        bpf_copy_from_user(arguments, sizeof *arguments, (const void *)(PT_REGS_SP(regs) + 8));
#endif
    uint64_t result = PT_REGS_RC(regs);
    barrier_var(result);
    if (detail & WT_LLAMA_RETURN)
        arguments->values[0] = result;
    if (detail & WT_LLAMA_POINTER)
        bpf_copy_from_user(&arguments->values[2], sizeof(int32_t),
                           (const void *)arguments->values[2]);
}

static __always_inline void count_lost(uint32_t cookie)
{
    uint64_t *lost = bpf_map_lookup_elem(&llama_lost, &(uint32_t){WT_COOKIE_PROCESS(cookie)});
    if (lost)
        __sync_fetch_and_add(lost, 1);
}

static __always_inline int forward(struct pt_regs *regs, bool is_decode)
{
    uint32_t cookie = cookie_of(regs);
    struct wt_capture *capture = capture_of_target(cookie);
    struct arguments arguments;
    read_arguments(&arguments, regs, cookie >> 16);
    if (!capture || send_call(capture, cookie, &arguments))
        return 0;
    if (is_decode)
        count_lost(cookie);
    else
        __sync_fetch_and_add(&capture->context_lost, 1);
    return 0;
}

SEC("uprobe") int on_call(struct pt_regs *regs)
{
    return forward(regs, false);
}

/* A decode whose batch the loader already has. */
SEC("uprobe") int on_process(struct pt_regs *regs)
{
    return forward(regs, true);
}

SEC("uprobe") int on_decode(struct pt_regs *regs)
{
    struct walk walk = {.cookie = cookie_of(regs)};
    struct wt_capture *capture = capture_of_target(walk.cookie);
    struct arguments arguments;
    if (!capture)
        return 0;
    read_arguments(&arguments, regs, walk.cookie >> 16);
#ifdef __TARGET_ARCH_x86
    uint64_t address =
        PT_REGS_SP(regs) + (walk.cookie >> 16 & WT_LLAMA_STACK ? 16 : 8); /* by value */
#else
    uint64_t address = arguments.values[1];
#endif
    walk.key = arguments.values[0];
    bool is_sound = !bpf_copy_from_user(&walk.batch, sizeof walk.batch, (const void *)address) &&
                    (walk.batch.token || walk.batch.embd);
    arguments.values[1] = is_sound ? send_batch(&walk) : WT_LLAMA_UNREADABLE;
    if (!send_call(capture, walk.cookie, &arguments))
        count_lost(walk.cookie);
    return 0;
}

/* kvcache.(*Causal).StartForward(ctx, batch, reserve), whose batch is too large for registers. */
SEC("uprobe") int on_start_forward(struct pt_regs *regs)
{
    struct {
        uint64_t return_address, inputs[2], outputs[2];
        struct {
            uint64_t items, count, capacity;
        } positions, sequences;
    } stack;
    struct walk walk = {.cookie = cookie_of(regs)};
    struct arguments arguments;
    read_arguments(&arguments, regs, WT_LLAMA_GO);
    if (!capture_of_target(walk.cookie) || (uint8_t)arguments.values[3] ||
        bpf_copy_from_user(&stack, sizeof stack, (const void *)PT_REGS_SP(regs)) ||
        stack.positions.count != stack.sequences.count)
        return 0;
    walk.batch.n_tokens = (int32_t)stack.positions.count;
    walk.batch.pos = stack.positions.items;
    walk.sequences = stack.sequences.items;
    send_batch(&walk);
    return 0;
}
