/* The data of the page's charts; page/types.d.ts describes it. `room` is the part of a whole page
 * that they may fill. */
#ifndef WT_READER_REPORT_CHARTS_H
#define WT_READER_REPORT_CHARTS_H

#include "analysis/charts/flame.h"
#include "reader/output/json.h"

#define WT_FLAME_NODES 2000

void wt_put_charts(json_object *run, const struct wt_findings *findings, double room);

/* Frees the flame. */
void wt_put_flame(json_object *object, struct wt_flame flame);

#endif
