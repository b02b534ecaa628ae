/* A frame's zones, from what the SDK sent to a record. */
#ifndef WT_LOADER_DRAIN_ZONES_H
#define WT_LOADER_DRAIN_ZONES_H

#include "loader/drain/drain.h"

void wt_take_zones(struct wt_drain *drain, const struct wt_array_message *message);

#endif
