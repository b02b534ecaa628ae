/* The input is a Windows binary. It also stands in for the stack that is unwound. */
#include <stdlib.h>
#include <string.h>

#include "loader/stacks/pe.h"

#define UNWOUND 64 /* functions */

struct visit {
    struct wt_pe pe;
    unsigned count;
};

static bool read_word(const void *file, uint64_t address, uint64_t *word)
{
    const struct wt_pe *pe = file;
    return address < pe->size && pe->size - address >= sizeof *word &&
           memcpy(word, pe->bytes + address, sizeof *word);
}

static void unwind_from(const char *name, uint32_t address, void *context)
{
    struct visit *visit = context;
    if (!strlen(name))
        abort();
    if (visit->count++ >= UNWOUND)
        return;
    for (uint32_t inside = 0; inside < 32; inside += 8) {
        if (wt_pe_function_start(&visit->pe, address + inside) > address + inside)
            abort();
        wt_pe_unwind(&visit->pe, address + inside,
                     &(struct wt_pe_frame){0, 64, read_word, &visit->pe});
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct visit visit = {wt_pe_open(data, size), 0};
    if (visit.pe.image_size)
        wt_pe_each_function(&visit.pe, unwind_from, &visit);
    return 0;
}
