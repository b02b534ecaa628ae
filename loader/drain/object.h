/* What a thread waited in, and on. */
#ifndef WT_LOADER_DRAIN_OBJECT_H
#define WT_LOADER_DRAIN_OBJECT_H

#include "bpf/messages.h"
#include "loader/dictionary.h"

/* An object without its call. The caller frees it. */
struct wt_ctx_object *wt_name_file(const struct wt_file_message *message);

/* `file` may be NULL, and `syscall` negative. Gives 0 if both are. */
uint32_t wt_object_id(struct wt_dictionary *dictionary, const struct wt_ctx_object *file,
                      int32_t syscall);

#endif
