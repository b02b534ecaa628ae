/* A source turns something that a binary offers into windows or frames. A new one is a file in
 * loader/sources/ that ends with WT_SOURCE(), and a folder in bpf/. Nothing else names it. */
#ifndef WT_LOADER_SOURCE_H
#define WT_LOADER_SOURCE_H

#include "loader/probes/binary.h"
#include "loader/probes/programs.h"

#define WT_KIND_BIT(trace_kind) (1U << (trace_kind))

/* What a source found in one binary: either `kinds`, or a `refusal`, or nothing. */
struct wt_offer {
    unsigned kinds;          /* WT_KIND_BIT() of each enum wt_trace_kind */
    const char *name;        /* for wt_ctx_capture.source */
    const char *how;         /* for --list */
    uint32_t unknown_fields; /* for wt_ctx_capture */
    uint32_t probe_abi;
    unsigned details; /* the source's own */
    bool passive;     /* it may be in a process that never uses it, so it gets no file unasked */
    char refusal[200];
};

/* One binary, with the source's programs attached to it. */
struct wt_attachment {
    const struct wt_programs *programs;
    struct wt_links *links;
    struct wt_offer offer;
    pid_t thread;
    uint32_t origin;
    char path[32]; /* by which libbpf can open the binary */
    void *state;   /* the source's own */
};

struct wt_source {
    bool is_adapter; /* used only if no wtrace probes give the same kind of trace */
    void (*examine)(const struct wt_binary *binary, struct wt_offer *offer);
    /* These two return a negative errno. attach() runs again if the target's thread changes. */
    int (*load)(struct wt_attachment *attachment);
    int (*attach)(struct wt_attachment *attachment);
    /* May be NULL. Runs a few times a second, and once more as the capture ends. */
    void (*tick)(struct wt_attachment *attachment, bool ending);
    void (*unload)(struct wt_attachment *attachment);
};

#define WT_SOURCE(source)                                                                      \
    __attribute__((section("wt_sources"), used)) static const struct wt_source *const listed = \
        &source

#endif
