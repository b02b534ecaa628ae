#include "loader/process/events.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <time.h>
#include <unistd.h>

#include "analysis/base/array.h"
#include "loader/message.h"

#define BUFFER_PAGES 64

/* What follows the header of a PERF_RECORD_MMAP2. */
struct mmap_record {
    uint32_t pid, tid;
    uint64_t address, length, offset;
    uint32_t major, minor;
    uint64_t ino, generation;
    uint32_t protection, flags;
    char path[];
};

/* Each of these records begins with a pid, and ends with its time. */
static enum bpf_perf_event_ret take_record(void *context, int cpu, struct perf_event_header *header)
{
    (void)cpu;
    const pid_t *ids = (const pid_t *)(header + 1);
    const struct mmap_record *map = (const void *)(header + 1);
    struct wt_process_event event = {.kind = WT_EVENT_OTHER, .pid = ids[0], .parent = ids[1]};
    if (header->type == PERF_RECORD_LOST) {
        event.kind = WT_EVENT_LOSS;
    } else if (header->type == PERF_RECORD_FORK && event.pid != event.parent) {
        event.kind = WT_EVENT_FORK;
    } else if (header->type == PERF_RECORD_COMM && header->misc & PERF_RECORD_MISC_COMM_EXEC) {
        event.kind = WT_EVENT_EXEC;
    } else if (header->type == PERF_RECORD_MMAP2) {
        event.kind = WT_EVENT_MAP;
        event.is = (struct wt_mapped){.start = map->address,
                                      .end = map->address + map->length,
                                      .dev = (uint64_t)map->major << 20 | map->minor,
                                      .ino = map->ino};
        g_strlcpy(event.is.path, map->path, sizeof event.is.path);
    }
    memcpy(&event.is.time_ns, (const char *)header + header->size - sizeof event.is.time_ns,
           sizeof event.is.time_ns);
    WT_ADD(&((struct wt_family *)context)->events, struct wt_process_event) = event;
    return LIBBPF_PERF_EVENT_CONT;
}

int wt_events_open(struct wt_family *family)
{
    struct perf_event_attr attributes = {.type = PERF_TYPE_SOFTWARE,
                                         .size = sizeof attributes,
                                         .config = PERF_COUNT_SW_DUMMY,
                                         .sample_type = PERF_SAMPLE_TIME,
                                         .sample_id_all = 1,
                                         .task = 1,
                                         .mmap = 1,
                                         .mmap2 = 1,
                                         .comm = 1,
                                         .comm_exec = 1,
                                         .use_clockid = 1,
                                         .clockid = CLOCK_MONOTONIC,
                                         .watermark = 1,
                                         .wakeup_watermark = 1};
    family->map_fd = bpf_map_create(BPF_MAP_TYPE_PERF_EVENT_ARRAY, "wt_family", sizeof(int),
                                    sizeof(int), (unsigned)libbpf_num_possible_cpus(), NULL);
    if (family->map_fd >= 0)
        family->buffer = perf_buffer__new_raw(family->map_fd, BUFFER_PAGES, &attributes,
                                              take_record, family, NULL);
    return family->buffer
               ? 0
               : wt_fail("the kernel refuses BPF or perf events to this process (%s); run the "
                         "tracer on the host, outside any user namespace or seccomp filter",
                         strerror(errno));
}

void wt_events_close(struct wt_family *family)
{
    perf_buffer__free(family->buffer);
    close(family->map_fd);
    wt_array_free(&family->events);
}

int wt_family_fd(const struct wt_family *family)
{
    return perf_buffer__epoll_fd(family->buffer);
}

static int by_time(const void *a, const void *b)
{
    return WT_ORDER(((const struct wt_process_event *)a)->is.time_ns,
                    ((const struct wt_process_event *)b)->is.time_ns);
}

void wt_events_read(struct wt_family *family)
{
    perf_buffer__consume(family->buffer);
    wt_array_sort(family->events, by_time);
}
