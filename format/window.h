/* The window trace: a 16-byte header, then one 216-byte little-endian record a window. */
#ifndef WT_FORMAT_WINDOW_H
#define WT_FORMAT_WINDOW_H

#include <stddef.h>

#include "format/ms.h"
#include "format/wtrace_abi.h"

#define WT_WINDOW_MAGIC "STRATA_WT1\n" /* 12 bytes with its NUL */
#define WT_WINDOW_HEADER_INIT                     \
    {                                             \
        WT_WINDOW_MAGIC, sizeof(struct wt_window) \
    }

struct wt_window_header {
    char magic[12];
    uint32_t record_size;
};

#define WT_MS_MEMBER_(NAME, name) wt_ms name;
#define WT_COUNT_MEMBER_(NAME, name) int64_t name;

struct wt_window {
    int32_t req, win, T, accepted, flags, pad;
    int64_t pos;
    wt_ms t, total;
    WTRACE_PHASES(WT_MS_MEMBER_)
    WTRACE_SUMS(WT_MS_MEMBER_)
    WTRACE_COUNTS(WT_COUNT_MEMBER_)
};

/* Bits of a mask over the phases, sums and counts, such as wt_ctx_capture.unknown_fields. */
#define WT_PHASE_BIT(phase) (1U << (phase))
#define WT_COUNTER_BIT(counter) (1U << (WTRACE_OTHER + (counter)))
#define WT_POS_BIT WT_COUNTER_BIT(WTRACE_N_COUNTERS)

#define WT_PIN_(field, offset) \
    _Static_assert(offsetof(struct wt_window, field) == (offset), #field " has moved")
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "records are little-endian");
_Static_assert(sizeof(struct wt_window_header) == 16, "the header is fixed");
_Static_assert(sizeof(struct wt_window) == 216, "the record is fixed");
WT_PIN_(req, 0);
WT_PIN_(win, 4);
WT_PIN_(T, 8);
WT_PIN_(accepted, 12);
WT_PIN_(flags, 16);
WT_PIN_(pad, 20);
WT_PIN_(pos, 24);
WT_PIN_(t, 32);
WT_PIN_(total, 40);
WT_PIN_(pre, 48);
WT_PIN_(ram_adapt, 56);
WT_PIN_(tick, 64);
WT_PIN_(setup, 72);
WT_PIN_(run, 80);
WT_PIN_(commit, 88);
WT_PIN_(draft, 96);
WT_PIN_(join, 104);
WT_PIN_(wait, 112);
WT_PIN_(pool, 120);
WT_PIN_(jobs, 128);
WT_PIN_(vram_hits, 136);
WT_PIN_(cpu_entries, 144);
WT_PIN_(cpu_misses, 152);
WT_PIN_(pcie, 160);
WT_PIN_(ram_reads, 168);
WT_PIN_(file_reads, 176);
WT_PIN_(file_bytes, 184);
WT_PIN_(ram_moved, 192);
WT_PIN_(ram_staged, 200);
WT_PIN_(gpu_swapped, 208);

/* The one way from a probe's data to a record, for BPF and for the in-process writer. */
static inline __attribute__((always_inline)) void
wt_window_build(struct wt_window *out, const struct wtrace_window_data *in)
{
    out->req = in->req;
    out->win = in->win;
    out->T = in->tokens;
    out->accepted = in->accepted;
    out->flags = in->flags;
    out->pad = 0;
    out->pos = in->pos;
    out->t = wt_ms_from_ns(in->start_ns - in->decode_ns);
    out->total = wt_ms_from_ns(in->end_ns - in->start_ns);
#define WT_DELTA_(NAME) (in->counters[WTRACE_##NAME] - in->counters_at_start[WTRACE_##NAME])
#define WT_PHASE_(NAME, name) out->name = wt_ms_from_ns(in->phase_ns[WTRACE_##NAME]);
#define WT_SUM_(NAME, name) out->name = wt_ms_from_ns(WT_DELTA_(NAME));
#define WT_COUNT_(NAME, name) out->name = (int64_t)WT_DELTA_(NAME);
    WTRACE_PHASES(WT_PHASE_)
    WTRACE_SUMS(WT_SUM_)
    WTRACE_COUNTS(WT_COUNT_)
    if (!in->counts_staged)
        out->ram_staged = -1;
}

#endif
