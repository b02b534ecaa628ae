#include "analysis/slowdown.h"

#include <stdbool.h>
#include <string.h>

#include "analysis/base/quantile.h"
#include "format/units.h"

#define LASTING 3 /* blocks */
#define FEWEST_BEFORE 2
#define FEWEST_SPANS 3
#define SLOWER 1.4 /* a CPU's own speed varies by less */

static double mean_ns(const struct wt_block *block, bool of_a_token)
{
    return block->ns / (of_a_token ? block->tokens : block->spans);
}

static bool is_slower(const struct wt_slowdown *slowdown, bool of_a_token)
{
    double means[WT_SLOWDOWN_BLOCKS];
    size_t before = slowdown->count - LASTING;
    for (size_t i = 0; i < before; i++)
        means[i] = mean_ns(&slowdown->blocks[i], of_a_token);
    double usual_ns = wt_quantile(means, before, 0.5);
    for (size_t i = before; i < slowdown->count; i++)
        if (mean_ns(&slowdown->blocks[i], of_a_token) < SLOWER * usual_ns)
            return false;
    return true;
}

static void keep_latest(struct wt_slowdown *slowdown, size_t count)
{
    memmove(slowdown->blocks, slowdown->blocks + slowdown->count - count,
            count * sizeof *slowdown->blocks);
    slowdown->count = count;
}

uint64_t wt_slowdown_add(struct wt_slowdown *slowdown, uint64_t start_ns, uint64_t ns,
                         uint32_t tokens)
{
    struct wt_block *open = &slowdown->open;
    *open = (struct wt_block){open->spans > 0 ? open->start_ns : start_ns, open->ns + (double)ns,
                              open->spans + 1, open->tokens + (tokens ? tokens : 1)};
    if (open->ns < (double)WT_SECOND || open->spans < FEWEST_SPANS)
        return 0;
    if (slowdown->count == WT_SLOWDOWN_BLOCKS)
        keep_latest(slowdown, WT_SLOWDOWN_BLOCKS - 1);
    slowdown->blocks[slowdown->count++] = *open;
    *open = (struct wt_block){0};
    /* A larger batch makes only the span slower, and a smaller one only the token. */
    if (slowdown->count < FEWEST_BEFORE + LASTING || !is_slower(slowdown, false) ||
        !is_slower(slowdown, true))
        return 0;
    keep_latest(slowdown, LASTING);
    return slowdown->blocks[0].start_ns;
}
