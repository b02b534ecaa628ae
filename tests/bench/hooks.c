/* usage: hooks empty|statistics
 * Until its input ends, keeps empty programs on the scheduler's hooks that the tracer uses, or has
 * the kernel count the runs and the time of every BPF program. */
#include <bpf/bpf.h>
#include <stdio.h>
#include <string.h>

static int attach_empty(const char *tracepoint)
{
    const struct bpf_insn code[] = {{.code = BPF_ALU64 | BPF_MOV | BPF_K},
                                    {.code = BPF_JMP | BPF_EXIT}};
    return bpf_raw_tracepoint_open(tracepoint, bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, "empty",
                                                             "Dual MIT/GPL", code, 2, NULL));
}

int main(int argc, char **argv)
{
    if (argc == 2 && !strcmp(argv[1], "empty")
            ? attach_empty("sched_switch") < 0 || attach_empty("sched_waking") < 0
            : bpf_enable_stats(BPF_STATS_RUN_TIME) < 0) {
        perror("hooks");
        return 1;
    }
    puts("ready");
    fflush(stdout);
    return getchar() != EOF;
}
