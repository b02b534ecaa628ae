/* The lines that the tracer prints on standard output, and their two forms: text and JSON. */
#ifndef WT_LOADER_LIVE_LINES_H
#define WT_LOADER_LIVE_LINES_H

#include "analysis/account.h"
#include "analysis/why/culprits.h"
#include "loader/options.h"
#include "loader/recorder/verdicts.h"

/* Of which loop a line is, and when. */
struct wt_line_origin {
    const struct wt_ctx_capture *target; /* NULL if there is no loop */
    uint64_t time_ns;
    double seconds; /* into the capture */
    size_t loop;
    enum {
        WT_ONLY_LOOP,
        WT_ONE_OF_A_TREE,
        WT_ONE_OF_MANY
    } among;
};

struct wt_second {
    double seconds, p50_ms, p99_ms; /* the last two are NaN without spans */
    uint64_t spans, tokens, outliers, untold_outliers, lost;
    double prompt_ms;
    struct wt_account account;
    bool has_causes;
};

struct wt_outlier {
    const struct wt_ctx_span *span;
    const struct wt_window *window;   /* NULL for a frame */
    const char *phase;                /* a window's longest */
    const struct wt_account *account; /* NULL without the kernel's causes */
    const struct wt_blame *blame;     /* or NULL */
};

struct wt_lines {
    void (*second)(const struct wt_line_origin *origin, const struct wt_second *second);
    void (*outlier)(const struct wt_line_origin *origin, const struct wt_outlier *outlier);
    void (*hang)(const struct wt_line_origin *origin, const struct wt_ctx_hang *hang); /* or NULL */
    void (*incident)(const struct wt_judged_excerpt *excerpt);
};

extern const struct wt_lines wt_text_lines, wt_json_lines;

static inline const struct wt_lines *wt_lines_for(const struct wt_options *options)
{
    return options->json ? &wt_json_lines : &wt_text_lines;
}

#endif
