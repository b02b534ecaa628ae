/* Requests on the timeline, with their stages and an arrow from each that another waited behind. */
#include <inttypes.h>

#include "analysis/requests/stages.h"
#include "reader/requests/list.h"
#include "reader/timeline/timeline.h"

static struct wt_slice between(struct wt_track track, uint64_t from_ns, uint64_t to_ns)
{
    return (struct wt_slice){track, (double)from_ns / 1e3, (double)(to_ns - from_ns) / 1e3};
}

static struct wt_track write_request(struct wt_writer *writer,
                                     const struct wt_staged_request *request)
{
    const uint64_t *edges = request->edges_ns;
    struct wt_slice whole = between((struct wt_track){0}, edges[0], edges[WT_N_STAGES]);
    whole = wt_place(writer, WT_TRACK_REQUESTS, 0, whole.start_us, whole.us);
    char name[32];
    snprintf(name, sizeof name, "request %" PRIu64, request->is->id);
    json_object *args = json_object_new_object();
    wt_put_request(args, &writer->trace->run.evidence, request->is);
    wt_write_slice(writer, whole, name, args);
    for (int stage = 0; stage < WT_N_STAGES; stage++)
        if (edges[stage + 1] > edges[stage])
            wt_write_slice(writer, between(whole.track, edges[stage], edges[stage + 1]),
                           wt_stage_names[stage], NULL);
    return whole.track;
}

/* The arrow leaves the other's work, and ends where the wait did. */
static void write_waits(struct wt_writer *writer, const struct wt_staged_request *all,
                        const struct wt_track *tracks, size_t at)
{
    const struct wt_staged_request *request = &all[at];
    const uint64_t *edges = request->edges_ns;
    int64_t ahead = request->queued_behind, prompting = request->froze_behind;
    if (ahead >= 0)
        wt_write_arrow(writer, "slot",
                       between(tracks[ahead], all[ahead].edges_ns[1], all[ahead].edges_ns[3]),
                       between(tracks[at], edges[1], edges[2]));
    if (prompting < 0 || request->gap.from_ns < edges[2] || request->gap.to_ns > edges[3])
        return;
    struct wt_slice gap = between(tracks[at], request->gap.from_ns, request->gap.to_ns);
    wt_write_slice(writer, gap, "behind a prompt", NULL);
    wt_write_arrow(writer, "prompt",
                   between(tracks[prompting], all[prompting].edges_ns[1],
                           MIN(all[prompting].edges_ns[2], request->gap.to_ns)),
                   gap);
}

void wt_write_requests(struct wt_writer *writer)
{
    GArray *requests = wt_stage_requests(&writer->trace->run.evidence);
    const struct wt_staged_request *all = WT_FIRST(requests, struct wt_staged_request);
    size_t count = wt_count(requests);
    struct wt_track *tracks = g_new(struct wt_track, count + 1);
    for (size_t i = 0; i < count; i++)
        tracks[i] = write_request(writer, &all[i]);
    for (size_t i = 0; i < count; i++)
        write_waits(writer, all, tracks, i);
    g_free(tracks);
    wt_array_free(&requests);
}
