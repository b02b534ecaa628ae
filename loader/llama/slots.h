/* The loops' slots of an adapter's contexts. A model that is loaded anew goes on in the slot, and
 * so in the file, of the one before it. */
#ifndef WT_LOADER_LLAMA_SLOTS_H
#define WT_LOADER_LLAMA_SLOTS_H

#include "loader/llama/adapter.h"

/* NULL if they are all in use. */
volatile struct wt_loop *wt_llama_slot(struct wt_llama_adapter *adapter,
                                       struct wt_llama_context *context);
void wt_llama_leave_slot(struct wt_llama_adapter *adapter, struct wt_llama_context *context);

/* Writes what the context is doing into its slot, if it has one. */
void wt_llama_show(struct wt_llama_adapter *adapter, const struct wt_llama_context *context);

/* For struct wt_llama_world. */
void wt_llama_emit(struct wt_llama_world *world, struct wt_llama_context *context,
                   const struct wt_llama_window *window);

#endif
