#include "reader/input/limits.h"

#include <inttypes.h>

#include "reader/message.h"

#define ROW_(NAME, most, what) {most, what},
static const struct {
    uint64_t most;
    const char *what;
} limits[] = {WT_LIMITS(ROW_)};

bool wt_is_past(enum wt_limit limit, uint64_t count, const char *name)
{
    if (count <= limits[limit].most)
        return false;
    wt_fail("%s is over the limit of %" PRIu64 " %s; capture a shorter time, or use --flight", name,
            limits[limit].most, limits[limit].what);
    return true;
}
