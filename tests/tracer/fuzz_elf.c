/* The input is a target's binary, in which the tracer looks for probes and functions. */
#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "loader/probes/binary.h"
#include "loader/probes/names.h"

#define PROBED 8 /* functions */

struct visit {
    const struct wt_binary *binary;
    size_t size, count;
};

static void read_probe(const char *name, void *context)
{
    if (strlen(name) >= ((const struct visit *)context)->size)
        abort();
}

static void find_sites(const char *name, bool is_go, void *context)
{
    struct visit *visit = context;
    if (visit->count++ >= PROBED)
        return;
    g_free(wt_demangle(name));
    size_t sites[5] = {is_go ? wt_binary_go_site(visit->binary, name)
                             : wt_binary_entry_site(visit->binary, name)};
    size_t count = 1 + wt_binary_return_sites(visit->binary, name, visit->count % 2, sites + 1, 4);
    for (size_t i = 0; i < count; i++)
        if (sites[i] > visit->size)
            abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *copy = g_memdup2(data, size);
    elf_version(EV_CURRENT);
    struct wt_binary binary = {elf_memory(copy, size), "input"};
    struct visit visit = {&binary, size, 0};
    if (elf_kind(binary.elf) == ELF_K_ELF) {
        wt_binary_each_probe(&binary, read_probe, &visit);
        wt_binary_each_function(&binary, find_sites, &visit);
    }
    wt_binary_close(&binary);
    g_free(copy);
    return 0;
}
