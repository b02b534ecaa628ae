/* Takes the calls of all processes on llama.cpp or Ollama, and gives their windows to the drain.
 * Each context that decodes for itself gets a loop's slot, as BPF would have given it. */
#ifndef WT_LOADER_LLAMA_ADAPTER_H
#define WT_LOADER_LLAMA_ADAPTER_H

#include "loader/llama/context.h"
#include "loader/probes/source.h"

struct wt_llama_process {
    struct wt_llama_world *world; /* counts its references */
    uint32_t pid, cookie;
    uint64_t born_ns, load_ns; /* of a load that no context has followed yet, or 0 */
    uint64_t launch_ns;        /* for a context that has not decoded yet */
    GPtrArray *contexts;       /* the one that was used last is last */
    GHashTable *batches;       /* arrays of struct wt_llama_token, by their address */
};

struct wt_llama_adapter {
    volatile struct wt_capture *capture;
    struct wt_outlet outlet;
    struct wt_llama_process processes[WT_MAX_PROCESSES];
    struct wt_llama_context *owners[WT_MAX_LOOPS];
    uint64_t unreadable;
};

void wt_llama_adapter_init(struct wt_llama_adapter *adapter, volatile struct wt_capture *capture,
                           struct wt_outlet outlet);
void wt_llama_adapter_free(struct wt_llama_adapter *adapter);

/* Before a process's first call. Processes of one `unit` are one server. */
void wt_llama_join(struct wt_llama_adapter *adapter, uint32_t process, const char *unit);

void wt_llama_take_tokens(struct wt_llama_adapter *adapter, const struct wt_llama_tokens *message);
void wt_llama_take_event(struct wt_llama_adapter *adapter, uint32_t cookie,
                         const struct wt_llama_event *event);

/* Closes idle windows, and shows the open ones to whoever looks for hangs. */
void wt_llama_tick(struct wt_llama_adapter *adapter, uint64_t now_ns, bool ending);

void wt_llama_count_lost(struct wt_llama_adapter *adapter, uint32_t process, uint64_t windows);
void wt_llama_forget(struct wt_llama_adapter *adapter, uint32_t index);

#endif
