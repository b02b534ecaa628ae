/* A source turns something that a binary has into windows or frames. A new one is a file in
 * loader/sources/ that ends with WT_SOURCE(), and a folder in bpf/. Nothing else names it. */
#ifndef WT_LOADER_PROBES_SOURCE_H
#define WT_LOADER_PROBES_SOURCE_H

#include "analysis/requests/tracker.h"
#include "bpf/messages.h"
#include "loader/options.h"
#include "loader/probes/binary.h"
#include "loader/probes/programs.h"

#define WT_KIND_BIT(trace_kind) (1U << (trace_kind))

/* What a source found in one binary: either `kinds`, or a `refusal`, or nothing. */
struct wt_probes {
    unsigned kinds;          /* WT_KIND_BIT() of each enum wt_trace_kind */
    const char *name;        /* for wt_ctx_capture.source */
    const char *how;         /* for --list; NULL for a helper that gives nothing by itself */
    uint32_t unknown_fields; /* for wt_ctx_capture */
    uint32_t probe_abi;
    unsigned details; /* the source's own */
    bool passive;     /* it may be in a process that never uses it, so it gets no file unasked */
    char refusal[400];
};

/* One binary of one process, for a source to attach to. */
struct wt_attachment {
    struct wt_links *links;
    const struct wt_probes *probes;
    const struct wt_options *options;
    pid_t pid, thread;
    uint64_t born_ns; /* when the process began, if that was during the capture; else 0 */
    const char *unit; /* its service or container */
    uint32_t cookie;
    int fd;
    char path[32]; /* by which libbpf can open the binary */
};

/* Where an adapter that builds its windows in the loader hands them on. */
struct wt_outlet {
    void (*window)(void *drain, const struct wt_window_message *message,
                   const struct wt_share *shares, size_t count);
    void (*load)(void *drain, uint16_t loop, struct wt_ctx_load load);
    /* A process loads its first model, so it has had no window before. */
    void (*starts)(void *drain, uint32_t process, uint64_t time_ns);
    void (*note)(void *drain, bool is_fatal, const char *sentence);
    void *drain;
};

/* Of two sources that give one kind of trace in a process, only the higher is used. */
enum wt_source_rank {
    WT_RANK_ADAPTER,
    WT_RANK_SDK,
    WT_RANK_ASKED /* by --loop; then no other is used, and else it is not */
};

struct wt_source {
    enum wt_source_rank rank;
    void (*examine)(const struct wt_binary *binary, const struct wt_options *options,
                    struct wt_probes *probes);
    /* For one that is asked for: why no binary had it. The caller frees that. */
    char *(*explain_absence)(const struct wt_options *options);
    /* These two return a negative errno. attach() runs again if the process's thread changes. */
    int (*load)(void **state, const struct wt_programs *programs, struct wt_outlet outlet);
    int (*attach)(void *state, const struct wt_attachment *attachment);
    /* May be NULL. Runs a few times a second, and once more as the capture ends. */
    void (*tick)(void *state, uint64_t now_ns, bool ending);
    /* May be NULL. Takes what its programs sent as WT_MESSAGE_ADAPTER. */
    void (*take)(void *state, const struct wt_adapter_message *message);
    /* May be NULL. The process has ended, and the ring holds no more of it. */
    void (*forget)(void *state, uint32_t process);
    void (*unload)(void *state);
};

#define WT_SOURCE(source)                                                                      \
    __attribute__((section("wt_sources"), used)) static const struct wt_source *const listed = \
        &source

/* Attaches a program at a file offset; one in SEC("uretprobe") to the return from there. An offset
 * of 0 is an error. The program finds `detail` in its cookie, above the binary's. */
int wt_attach_uprobe(const struct wt_attachment *attachment, const struct bpf_program *program,
                     size_t offset, uint16_t detail);

#endif
