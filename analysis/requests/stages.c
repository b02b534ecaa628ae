#include "analysis/requests/stages.h"

#include <math.h>

#include "analysis/base/quantile.h"
#include "analysis/requests/tracker.h"

const char *const wt_stage_names[] = {"queue", "prompt", "decoding"};

static struct wt_staged_request stage(const struct wt_ctx_request *request)
{
    struct wt_request_figures figures = wt_figures_of(request);
    uint64_t decodes_ns = !(request->flags & WT_REQUEST_KNOWS_START) ? request->start_ns
                          : request->tokens                          ? request->first_token_ns
                                                                     : request->end_ns;
    struct wt_staged_request staged = {
        fmax(fmax(figures.ttft_ms, figures.longest_gap_ms), 0),
        request,
        {wt_request_range(request).from_ns, request->start_ns, decodes_ns, request->end_ns},
        {request->gap_end_ns - MIN(request->longest_gap_ns, request->gap_end_ns),
         request->gap_end_ns},
        -1,
        -1};
    for (int i = 0; i < WT_N_STAGES; i++)
        staged.edges_ns[i + 1] = MAX(staged.edges_ns[i + 1], staged.edges_ns[i]);
    return staged;
}

/* The moments at which one request is looked up for another. */
struct moment {
    uint64_t time_ns;
    enum {
        BEGINS,
        GAP_ENDS,
        ENDS
    } what;
    struct wt_staged_request *request;
};

/* One request may begin at the very stamp at which another ends. */
static int in_order(const void *left, const void *right)
{
    const struct moment *a = left, *b = right;
    return a->time_ns != b->time_ns ? WT_ORDER(a->time_ns, b->time_ns) : WT_ORDER(b->what, a->what);
}

static GArray *moments_of(GArray *requests)
{
    GArray *moments = NULL;
    WT_EACH (struct wt_staged_request, request, requests) {
        const struct wt_ctx_request *is = request->is;
        WT_ADD(&moments, struct moment) = (struct moment){is->start_ns, BEGINS, request};
        WT_ADD(&moments, struct moment) = (struct moment){is->end_ns, ENDS, request};
        if (is->gap_behind)
            WT_ADD(&moments, struct moment) = (struct moment){is->gap_end_ns, GAP_ENDS, request};
    }
    wt_array_sort(moments, in_order);
    return moments;
}

static void find_blockers(GArray *requests)
{
    const struct wt_staged_request *first = WT_FIRST(requests, struct wt_staged_request),
                                   *ended = NULL;
    GArray *moments = moments_of(requests);
    struct wt_map begun = {0}; /* the index of the latest with each id */
    WT_EACH (const struct moment, moment, moments) {
        struct wt_staged_request *request = moment->request;
        if (moment->what == ENDS) {
            ended = request;
        } else if (moment->what == GAP_ENDS) {
            const int64_t *other = wt_map_find(&begun, request->is->gap_behind - 1);
            request->froze_behind = other && wt_froze_behind_a_prompt(request->is) ? *other : -1;
        } else {
            *WT_GET(&begun, int64_t, request->is->id) = request - first;
            if (request->is->busy_slots && ended && ended->is->end_ns > request->edges_ns[0])
                request->queued_behind = ended - first;
        }
    }
    wt_map_free(&begun);
    wt_array_free(&moments);
}

GArray *wt_stage_requests(const struct wt_evidence *evidence)
{
    GArray *list = wt_list_requests(evidence), *requests = NULL;
    WT_EACH (const struct wt_ctx_request *const, request, list)
        WT_ADD(&requests, struct wt_staged_request) = stage(*request);
    wt_array_free(&list);
    find_blockers(requests);
    return requests;
}

/* Sets the flag of each that stays. */
static void choose_worst(int64_t *stays, const GArray *requests, size_t most)
{
    size_t count = wt_count(requests), chosen = 0;
    double *waits = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        waits[i] = WT_AT(requests, struct wt_staged_request, i).worst_ms;
    double least_ms = wt_quantile(waits, count, 1 - (double)most / (double)count);
    g_free(waits);
    for (size_t i = 0; i < count; i++) {
        const struct wt_staged_request *request = &WT_AT(requests, struct wt_staged_request, i);
        if (request->worst_ms < least_ms || (chosen++ >= most && request->worst_ms == least_ms))
            continue;
        stays[i] = stays[request->queued_behind < 0 ? (int64_t)i : request->queued_behind] =
            stays[request->froze_behind < 0 ? (int64_t)i : request->froze_behind] = 1;
    }
}

void wt_keep_worst_requests(GArray *requests, size_t most)
{
    size_t count = wt_count(requests);
    if (count <= most)
        return;
    int64_t *places = g_new0(int64_t, count), kept = 0;
    choose_worst(places, requests, most);
    for (size_t i = 0; i < count; i++)
        places[i] = places[i] ? kept++ : -1;
    for (size_t i = 0; i < count; i++) {
        struct wt_staged_request request = WT_AT(requests, struct wt_staged_request, i);
        request.queued_behind = request.queued_behind < 0 ? -1 : places[request.queued_behind];
        request.froze_behind = request.froze_behind < 0 ? -1 : places[request.froze_behind];
        if (places[i] >= 0)
            WT_AT(requests, struct wt_staged_request, places[i]) = request;
    }
    wt_array_truncate(requests, (size_t)kept);
    g_free(places);
}
