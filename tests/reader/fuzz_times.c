/* The input is a capture's three stamps, and then a time as typed for --since, --until and --at. */
#include <stdlib.h>
#include <string.h>

#include "reader/times.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint64_t stamps[3];
    if (size < sizeof stamps)
        return 0;
    memcpy(stamps, data, sizeof stamps);
    const struct wt_evidence evidence = {
        .present = true,
        .capture = {.start_ns = stamps[0], .start_unix_ns = stamps[1]},
        .last_end_ns = stamps[2]};
    char *text = g_strndup((const char *)data + sizeof stamps, size - sizeof stamps);
    struct wt_time time;
    bool is_time = wt_parse_time(text, &time);
    g_free(text);
    if (!is_time)
        return 0;
    const struct wt_times uses[] = {{.since = time}, {.until = time}, {.at = time}};
    for (size_t i = 0; i < G_N_ELEMENTS(uses); i++) {
        struct wt_range range;
        if (!wt_resolve_times(&uses[i], &evidence, "run.bin", &range) &&
            range.from_ns > range.to_ns)
            abort();
    }
    return 0;
}
