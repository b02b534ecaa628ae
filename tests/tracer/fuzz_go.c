/* The input is a Go program's .gopclntab. */
#include <stdlib.h>
#include <string.h>

#include "loader/probes/go.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct wt_go_table table = wt_go_table_from(data, size, 0x401000);
    struct wt_go_function function;
    for (uint64_t i = 0; i < table.count; i++)
        if (wt_go_function_at(&table, i, &function) &&
            function.name + strlen(function.name) >= (const char *)data + size)
            abort();
    return 0;
}
