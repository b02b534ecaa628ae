#include "reader/why/hot.h"

#include <string.h>
#include <xxhash.h>

#include "reader/base/map.h"

struct function {
    double ms;
    const struct wt_sampled *latest; /* so that recursion counts once */
};

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return line + (*line == '\n');
}

static struct function *function_at(struct wt_map *functions, const char *line)
{
    return WT_GET(functions, struct function, XXH3_64bits(line, strcspn(line, "\n")));
}

static struct wt_sampled busiest_thread(const struct wt_vec *samples)
{
    struct wt_map threads = {0};
    struct wt_sampled busiest = {0};
    WT_EACH (const struct wt_sampled, sample, samples) {
        double ms = *WT_GET(&threads, double, sample->tid) += sample->ms;
        if (ms > busiest.ms)
            busiest = (struct wt_sampled){ms, sample->tid, NULL};
    }
    wt_map_free(&threads);
    return busiest;
}

static void count_functions(struct wt_map *functions, const struct wt_sampled *sample)
{
    for (const char *line = sample->stack; *line; line = next_line(line)) {
        struct function *function = function_at(functions, line);
        function->ms += function->latest == sample ? 0 : sample->ms;
        function->latest = sample;
    }
}

struct wt_sampled wt_hot_spot(const struct wt_vec *samples)
{
    struct wt_sampled thread = busiest_thread(samples), hot = {0}, largest = {0};
    struct wt_map functions = {0};
    WT_EACH (const struct wt_sampled, sample, samples)
        if (sample->tid == thread.tid)
            count_functions(&functions, sample);
    WT_EACH (const struct wt_sampled, sample, samples) {
        if (sample->tid != thread.tid)
            continue;
        largest = sample->ms > largest.ms ? *sample : largest;
        /* A caller has at least the time of what it calls, so the least is the innermost. */
        for (const char *line = sample->stack; *line; line = next_line(line)) {
            double ms = function_at(&functions, line)->ms;
            if (ms >= thread.ms / 2 && (!hot.stack || ms < hot.ms))
                hot = (struct wt_sampled){ms, thread.tid, line};
        }
    }
    wt_map_free(&functions);
    return hot.stack ? hot : largest;
}
