#include "reader/report/charts.h"

#include <math.h>

#include "analysis/charts/columns.h"
#include "analysis/charts/histogram.h"
#include "analysis/requests/stages.h"
#include "reader/output/stack.h"
#include "reader/report/columns.h"
#include "reader/requests/list.h"

#define COLUMNS 20000
#define REQUESTS 1500

static json_object *rounded(double value)
{
    return wt_number(round(value * 1e4) / 1e4);
}

static void put_times(json_object *object, const char *key, const struct wt_evidence *evidence,
                      const uint64_t *stamps, size_t count)
{
    json_object *times = wt_put_array(object, key);
    for (size_t i = 0; i < count; i++)
        json_object_array_add(times, rounded(wt_ms_into(evidence, stamps[i])));
}

static void put_requests(json_object *run, const struct wt_evidence *evidence, size_t most)
{
    GArray *requests = wt_stage_requests(evidence);
    wt_put_count(run, "request_count", wt_count(requests));
    wt_keep_worst_requests(requests, most);
    json_object *rows = wt_put_array(run, "requests");
    WT_EACH (const struct wt_staged_request, request, requests) {
        json_object *row = wt_append_object(rows);
        wt_put_request(row, evidence, request->is);
        wt_put(row, "worst_ms", rounded(request->worst_ms));
        put_times(row, "edges", evidence, request->edges_ns, WT_N_STAGES + 1);
        put_times(row, "gap", evidence, (uint64_t[]){request->gap.from_ns, request->gap.to_ns}, 2);
        wt_put_number(row, "queued_behind", (double)request->queued_behind);
        wt_put_number(row, "froze_behind", (double)request->froze_behind);
    }
    wt_array_free(&requests);
}

static void put_after_moves(json_object *points, const struct wt_window_stats *stats)
{
    for (int i = 0; i < WT_MOVE_BINS; i++) {
        const struct wt_after_moves *bin = &stats->after_moves[i];
        if (bin->windows == 0)
            continue;
        json_object *point = wt_append_object(points);
        wt_put_number(point, "windows", bin->windows);
        wt_put(point, "moves", rounded(bin->moves / bin->windows));
        wt_put(point, "file_reads", rounded(bin->file_reads / bin->windows));
    }
}

static void put_histogram(json_object *rows, const struct wt_run *run)
{
    GArray *bins = wt_histogram(run);
    WT_EACH (const struct wt_bin, bin, bins) {
        json_object *row = wt_append_object(rows);
        wt_put_number(row, "from", bin->from_ms);
        wt_put_number(row, "to", bin->to_ms);
        wt_put_count(row, "count", bin->count);
    }
    wt_array_free(&bins);
}

void wt_put_flame(json_object *object, struct wt_flame flame)
{
    json_object *graph = wt_put_object(object, "flame"), *nodes = wt_put_array(graph, "nodes");
    wt_put_number(graph, "before_count", flame.counts[0]);
    wt_put_number(graph, "after_count", flame.counts[1]);
    wt_put_count(graph, "left_out", flame.left_out);
    WT_EACH (const struct wt_flame_node, node, flame.nodes) {
        json_object *row = wt_append_object(nodes);
        wt_put_text(row, "name", node->name);
        wt_put_count(row, "parent", node->parent);
        wt_put(row, "before", rounded(node->ms[0]));
        wt_put(row, "after", rounded(node->ms[1]));
        if (node->at && node->at->is_named)
            wt_put_text(row, "place", WT_AT_LINE(node->at));
        if (node->has_grown)
            wt_put_flag(row, "grew", true);
        if (node->is_blamed)
            wt_put_flag(row, "blamed", true);
    }
    wt_flame_free(&flame);
}

void wt_put_charts(json_object *run, const struct wt_findings *findings, double room)
{
    const struct wt_evidence *evidence = &findings->run->evidence;
    uint64_t origin_ns = evidence->capture.start_unix_ns;
    wt_put_number(run, "origin_unix_ms", origin_ns ? wt_to_ms(origin_ns) : NAN);
    wt_put_columns(run, findings, (size_t)ceil(room * COLUMNS));
    put_requests(run, evidence, (size_t)ceil(room * REQUESTS));
    put_after_moves(wt_put_array(run, "after_moves"), &findings->run->windows);
    put_histogram(wt_put_array(run, "histogram"), findings->run);
    wt_put_flame(run, wt_flame_of_run(findings, (size_t)ceil(sqrt(room) * WT_FLAME_NODES)));
}
