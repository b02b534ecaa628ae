/* What the sources of frames from plain calls share: the programs of bpf/calls/, and taking away
 * probes that fire too often. */
#ifndef WT_LOADER_SOURCES_CALLS_H
#define WT_LOADER_SOURCES_CALLS_H

#include "bpf/calls/detail.h"
#include "loader/probes/source.h"

int wt_calls_load(void **made, const struct wt_programs *programs, struct wt_outlet outlet);
void wt_calls_unload(void *context);
void wt_calls_take(void *context, const struct wt_adapter_message *message);
void wt_calls_forget(void *state, uint32_t process);

int wt_calls_attach(void *context, const struct wt_attachment *attachment, size_t offset,
                    enum wt_call_detail detail);

#endif
