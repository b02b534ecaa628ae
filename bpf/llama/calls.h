/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * What the probes on llama.cpp and Ollama send: the calls, as they were made. */
#ifndef WT_BPF_LLAMA_CALLS_H
#define WT_BPF_LLAMA_CALLS_H

#include "bpf/messages.h"

#define WT_LLAMA_MAX_TOKENS (1 << 20)
#define WT_LLAMA_CHUNK 16

/* A probe's detail is its row in the loader's table of hooks, with some of these. */
enum wt_llama_detail {
    WT_LLAMA_ROW = 0xff,
    WT_LLAMA_GO = 1 << 8,    /* its arguments are in Go's registers, and then comes the goroutine */
    WT_LLAMA_STACK = 1 << 9, /* they are on the stack, as for a Go function that calls C */
    WT_LLAMA_RETURN = 1 << 10,  /* the first is what it returns */
    WT_LLAMA_POINTER = 1 << 11, /* the third points to the number that is wanted */
    WT_LLAMA_TOTALS = 1 << 12,  /* a window can begin or end here */
    WT_LLAMA_ONCE = 1 << 13,    /* of several in a row on one thread, only the first is sent */
    WT_LLAMA_TOKENS = 1 << 14   /* no call: struct wt_llama_tokens */
};

struct wt_llama_call {
    struct wt_adapter_message head;
    uint64_t time_ns;
    uint64_t arguments[5];
    struct wt_totals totals; /* only with WT_LLAMA_TOTALS */
};

struct wt_llama_token {
    int32_t id, pos; /* -1 if it is not known */
    uint16_t sequence, is_output;
};

/* A piece of a batch, ahead of its call. */
struct wt_llama_tokens {
    struct wt_adapter_message head;
    uint64_t batch; /* the context's address; 0 for Ollama's own engine */
    uint32_t first, count;
    struct wt_llama_token tokens[WT_LLAMA_CHUNK];
};

/* Second arguments of a decode, in place of its number of tokens. */
#define WT_LLAMA_UNREADABLE 0

#endif
