/* The source for --loop [LIBRARY:]FUNCTION. */
#include <string.h>

#include "loader/probes/names.h"
#include "loader/probes/near.h"
#include "loader/sources/calls.h"

static struct wt_near near; /* over every binary that was looked at */

/* A C++ name has colons too, but in pairs. */
static const char *function_of(const char *text)
{
    const char *colon = strchr(text, ':');
    return colon && colon[1] != ':' ? colon + 1 : text;
}

static bool is_in_library(const char *text, const char *path)
{
    size_t length = (size_t)(function_of(text) - text);
    char *library = g_strndup(text, length ? length - 1 : 0), *leaf = g_path_get_basename(library);
    const char *name = basename(path);
    bool matches = !*library || g_str_has_prefix(name, leaf) ||
                   (g_str_has_prefix(name, "lib") && g_str_has_prefix(name + strlen("lib"), leaf));
    g_free(library);
    g_free(leaf);
    return matches;
}

struct search {
    const char *wanted;
    char *symbol; /* of the first that matches */
    bool is_go;
};

static void consider(const char *symbol, bool is_go, void *context)
{
    struct search *search = context;
    char *name = wt_demangle(symbol);
    if (!search->symbol && (!strcmp(name, search->wanted) || !strcmp(symbol, search->wanted)))
        *search = (struct search){search->wanted, g_strdup(symbol), is_go};
    wt_near_add(&near, search->wanted, name);
    g_free(name);
}

static size_t find_site(const struct wt_binary *binary, const char *text)
{
    struct search search = {.wanted = function_of(text)};
    wt_binary_each_function(binary, consider, &search);
    size_t site = search.symbol ? (search.is_go ? wt_binary_go_site
                                                : wt_binary_entry_site)(binary, search.symbol)
                                : 0;
    g_free(search.symbol);
    return site;
}

static void examine(const struct wt_binary *binary, const struct wt_options *options,
                    struct wt_probes *probes)
{
    if (is_in_library(options->loop, binary->path) && find_site(binary, options->loop))
        *probes = (struct wt_probes){.kinds = WT_KIND_BIT(WT_TRACE_ROWS),
                                     .name = WT_LOOP_SOURCE,
                                     .how = "the function of --loop"};
}

static char *explain_absence(const struct wt_options *options)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "it has no function %s", options->loop);
    for (size_t i = 0; i < near.count; i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "; near matches: ", near.names[i]);
    if (!near.count)
        g_string_append(
            text,
            "; it may be inlined or stripped, or in a library that is not loaded yet (--wait)");
    return g_string_free(text, FALSE);
}

static int attach(void *state, const struct wt_attachment *attachment)
{
    struct wt_binary binary = wt_binary_open(attachment->fd, attachment->path);
    int error = wt_calls_attach(state, attachment, find_site(&binary, attachment->options->loop),
                                WT_CALL_TICK);
    wt_binary_close(&binary);
    return error;
}

static const struct wt_source function = {.rank = WT_RANK_ASKED,
                                          .examine = examine,
                                          .explain_absence = explain_absence,
                                          .load = wt_calls_load,
                                          .attach = attach,
                                          .take = wt_calls_take,
                                          .forget = wt_calls_forget,
                                          .unload = wt_calls_unload};
WT_SOURCE(function);
