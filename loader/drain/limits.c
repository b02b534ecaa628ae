#include "loader/drain/limits.h"

#include <bpf/libbpf.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "loader/process/proc.h"

static bool has_cpu(const uint64_t *words, unsigned cpu, unsigned cpus)
{
    return cpu < cpus && cpu < 64 * WT_CPU_WORDS && words[cpu / 64] >> cpu % 64 & 1;
}

/* Writes the mask as "0-3,8", and returns how many CPUs it has. */
static uint32_t list_cpus(const uint64_t *words, char *list, size_t size)
{
    unsigned cpus = (unsigned)libbpf_num_possible_cpus(), allowed = 0;
    size_t used = 0;
    for (unsigned cpu = 0; cpu < cpus; cpu++) {
        if (!has_cpu(words, cpu, cpus))
            continue;
        allowed++;
        bool follows = cpu && has_cpu(words, cpu - 1, cpus);
        if (used + 16 > size || (follows && has_cpu(words, cpu + 1, cpus)))
            continue;
        used += (size_t)sprintf(list + used, "%s%u", follows ? "-" : used ? "," : "", cpu);
    }
    return allowed;
}

struct wt_ctx_limits wt_cpu_limits(const struct wt_thread_message *message, uint32_t online_cpus)
{
    struct wt_ctx_limits limits = {message->time_ns,
                                   message->limits.quota_ns / WT_US,
                                   message->limits.period_ns / WT_US,
                                   0,
                                   online_cpus,
                                   ""};
    uint32_t allowed = list_cpus(message->limits.cpus, limits.affinity, sizeof limits.affinity);
    limits.allowed_cpus = MIN(allowed, online_cpus);
    return limits;
}

struct wt_ctx_memory wt_memory_of(const struct wt_thread_message *message, pid_t thread)
{
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    long kib = wt_proc_status(thread, "RssAnon:") + wt_proc_status(thread, "VmSwap:");
    return (struct wt_ctx_memory){message->time_ns, message->memory_limit_pages * page,
                                  message->memory_used_pages * page,
                                  kib > 0 ? (uint64_t)kib << 10 : 0, message->oom_killed};
}

struct wt_ctx_cpus wt_read_cpus(void)
{
    enum {
        IDLE = 3,
        IO_WAIT = 4,
        COLUMNS = 8
    };
    struct wt_ctx_cpus cpus = {0};
    char line[256], *at = line + strlen("cpu");
    FILE *stat = fopen("/proc/stat", "re");
    bool has_line = stat && fgets(line, sizeof line, stat);
    for (int column = 0; has_line && column < COLUMNS; column++) {
        uint64_t ns = strtoull(at, &at, 10) * (WT_SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
        cpus.total_ns += ns;
        cpus.idle_ns += column == IDLE || column == IO_WAIT ? ns : 0;
    }
    if (stat)
        fclose(stat);
    return cpus;
}
