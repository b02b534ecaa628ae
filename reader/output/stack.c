#include "reader/output/stack.h"

#define SHOWN_FRAMES 6

const char *wt_format_location(char out[static WT_LOCATION_MAX], const struct wt_location *at,
                               bool by_line)
{
    if (!at)
        return NULL;
    if (by_line && *at->file)
        snprintf(out, WT_LOCATION_MAX, "%.700s (%.280s:%u)", at->function, at->file, at->line);
    else
        snprintf(out, WT_LOCATION_MAX, *at->module ? "%.700s (%.280s)" : "%.700s", at->function,
                 at->module);
    return out;
}

void wt_put_stack(json_object *object, struct wt_stack stack)
{
    json_object *frames = wt_put_array(object, "stack"), *sources = wt_put_array(object, "sources");
    for (uint32_t i = 0; i < stack.depth; i++) {
        const struct wt_location *at = stack.frames[i];
        char *source = *at->file ? g_strdup_printf("%s:%u", at->file, at->line) : NULL;
        json_object_array_add(frames, wt_text(WT_IN_MODULE(at)));
        json_object_array_add(sources, wt_text(source));
        g_free(source);
    }
    wt_put_text(object, "where", WT_IN_MODULE(wt_stack_place(stack)));
}

/* Bare addresses after the first would crowd out the functions that have a name. */
void wt_print_stack(FILE *out, struct wt_stack stack)
{
    bool has_names = stack.depth && wt_stack_place(stack)->is_named;
    for (uint32_t i = 0, shown = 0; i < stack.depth && shown < SHOWN_FRAMES; i++) {
        const struct wt_location *at = stack.frames[i];
        if (i && has_names && !at->is_named)
            continue;
        fprintf(out, "      %s", WT_IN_MODULE(at));
        fprintf(out, *at->file ? " at %s:%u\n" : "\n", at->file, at->line);
        shown += !at->is_runtime || !i;
    }
}
