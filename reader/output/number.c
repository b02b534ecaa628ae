#include "reader/output/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Our own times are whole nanoseconds, which print several times faster as integers. */
static int put_millionths(char *out, double value)
{
    if (signbit(value) || !(value < 1e9))
        return 0;
    long long millionths = llround(value * 1e6);
    if ((double)millionths / 1e6 != value)
        return 0;
    char *end = out + sprintf(out, "%lld.%06lld", millionths / 1000000, millionths % 1000000);
    while (end[-1] == '0')
        end--;
    end[end[-1] == '.' ? -1 : 0] = '\0';
    return 1;
}

char *wt_exact(char *out, double value)
{
    if (put_millionths(out, value))
        return out;
    snprintf(out, WT_NUMBER_MAX, "%.15g", value);
    if (strtod(out, NULL) != value)
        snprintf(out, WT_NUMBER_MAX, "%.17g", value);
    return out;
}
