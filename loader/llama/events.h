/* What a program on llama.cpp or Ollama does, whichever function it did that through. */
#ifndef WT_LOADER_LLAMA_EVENTS_H
#define WT_LOADER_LLAMA_EVENTS_H

#include "bpf/llama/calls.h"

/* With the meaning of `handle`, `a` and `b`. */
enum wt_llama_kind {
    WT_LLAMA_DECODE,      /* context, tokens */
    WT_LLAMA_PROCESS,     /* context, type, batch */
    WT_LLAMA_COMPUTE,     /* Ollama's own engine begins its batch */
    WT_LLAMA_RETURNED,    /* a decode's result */
    WT_LLAMA_SYNCHRONIZE, /* context */
    WT_LLAMA_FETCH,       /* context, the token's index in the batch */
    WT_LLAMA_FETCH_ALL,   /* context */
    WT_LLAMA_FETCH_NEXT,  /* Ollama's own engine samples the next sequence */
    WT_LLAMA_EMBEDDING,   /* context */
    WT_LLAMA_SAMPLING,
    WT_LLAMA_ACCEPT,
    WT_LLAMA_DONE,   /* Ollama's own engine is done with its batch */
    WT_LLAMA_REMOVE, /* memory, sequence, from which position */
    WT_LLAMA_CUT,    /* the same in Ollama's own engine, with where it ends in `b` */
    WT_LLAMA_SHIFT,  /* memory, sequence, by how much */
    WT_LLAMA_CLEAR,
    WT_LLAMA_FREE, /* context */
    WT_LLAMA_LOAD,
    WT_LLAMA_RECEIVED,  /* goroutine: Ollama's server has a request, and may have to load a model */
    WT_LLAMA_ARRIVED,   /* one of those now waits for its runner */
    WT_LLAMA_ANSWERED,  /* goroutine */
    WT_LLAMA_TOKENIZED, /* the number of tokens */
    WT_LLAMA_LAUNCH,    /* a request gets its slot */
    /* On a llama_batch_ext. */
    WT_LLAMA_BATCH_CLEAR,
    WT_LLAMA_BATCH_TOKEN, /* batch, sequence, token */
    WT_LLAMA_BATCH_OTHER, /* batch, sequence */
    WT_LLAMA_BATCH_POS,   /* batch, index, position */
    WT_LLAMA_BATCH_OUTPUT /* batch, index, whether it is */
};

/* A moment on one thread. */
struct wt_llama_mark {
    uint64_t time_ns;
    uint32_t tid;
    struct wt_totals totals;
};

struct wt_llama_event {
    enum wt_llama_kind kind;
    uint64_t handle, a, b;
    struct wt_llama_mark mark;
};

#endif
