#include "analysis/base/array.h"

static int larger_first(const void *a, const void *b)
{
    return WT_ORDER(*(const double *)b, *(const double *)a);
}

void wt_keep_largest(GArray *array, size_t keep)
{
    wt_array_sort(array, larger_first);
    wt_array_truncate(array, keep);
}
