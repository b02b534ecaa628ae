/* Fires our probes by hand, with what the SDK would never pass. Each line of input is one lie. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "usdt/probe.h"

WT_SEMAPHORE(window_end);
WT_SEMAPHORE(frame_end);
WT_SEMAPHORE(abi_v1);
WT_SEMAPHORE(abi_v2);

static uint64_t numbers[2] = {0, 0};
static struct wtrace_event_data ring[WTRACE_RING_EVENTS];

/* Inlined, so that one probe has several sites; its arguments are statics and array items. */
static inline __attribute__((always_inline)) void window(const void *data, int which)
{
    static uint64_t id = 7;
    numbers[which]++;
    WT_FIRE(window_end, 0L, 0L, 1L, 0L, 0L, 0L, id, numbers[which], data);
}

static void frame(uint64_t events, const void *slots)
{
    struct wtrace_frame_data data = {.frame = numbers[1]++,
                                     .start_ns = 1,
                                     .end_ns = UINT64_MAX,
                                     .events = events,
                                     .ring = (uintptr_t)slots};
    memset(data.declared_us, 0xff, sizeof data.declared_us);
    WT_FIRE(frame_end, 0L, 0L, 0L, 0L, 8L, numbers[1], &data);
}

static void lie(const char *line, int zero)
{
    struct wtrace_window_data data = {.tokens = 1, .end_ns = 2000000};
    if (!strcmp(line, "true\n")) {
        window(&data, zero);
    } else if (!strcmp(line, "unmapped\n")) {
        window((void *)16, zero);
    } else if (!strcmp(line, "untouched\n")) {
        window(mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), zero);
    } else if (!strcmp(line, "absurd\n")) {
        memset(&data, 0x80, sizeof data);
        data.end_ns = UINT64_MAX;
        window(&data, zero);
    } else if (!strcmp(line, "skip\n")) {
        numbers[0] += 5;
    } else if (!strcmp(line, "huge\n")) {
        memset(ring, 0xff, sizeof ring);
        frame(UINT64_MAX, ring);
    } else if (!strcmp(line, "no-ring\n")) {
        frame(10, (void *)16);
    } else if (!strcmp(line, "wrong-kind\n")) {
        WT_FIRE(window_end, 0L, 0L, 1L, 0L, 0L, 0L, 8L, ++numbers[1], &data);
    }
}

int main(int argc, char **argv)
{
    char line[64];
    (void)argv;
#ifdef FROM_THE_FUTURE
    STAP_PROBE(wtrace, abi_v2);
#else
    STAP_PROBE(wtrace, abi_v1);
#endif
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (puts("ready"); fgets(line, sizeof line, stdin); puts("ok"))
        lie(line, argc - 1);
    return 0;
}
