/* The causes among which a span's time is divided. A new one is a row here, and the code that
 * detects it. A .ctx carries this table, so the order is no part of any format. */
#ifndef WT_FORMAT_CAUSES_H
#define WT_FORMAT_CAUSES_H

#include <stdbool.h>
#include <stdint.h>

/* Enum, name, whether it is a problem in itself, what a thread is then doing, and what to try. */
/* clang-format off */
#define WT_CAUSES(X) \
    X(ON_CPU, "on_cpu", false, "working on the CPU", "Profile that work.") \
    X(RUN_QUEUE, "run_queue", true, "waiting for a CPU", "Give it more CPUs, or run less beside it.") \
    X(CPU_THROTTLED, "cpu_throttled", true, "throttled by its CPU quota", "Raise the quota.") \
    X(STEAL, "steal", true, "losing its virtual CPU to the hypervisor", "Move to a quieter host, or to dedicated CPUs.") \
    X(DISK, "disk", true, "waiting for the disk", "Move that I/O to another thread, or to a faster disk.") \
    X(PAGE_FAULT, "page_fault", true, "in page faults", "Read the mapping ahead, with MAP_POPULATE or madvise.") \
    X(SWAP, "swap", true, "waiting for memory to come back from swap", "Free some memory, or give it more.") \
    X(RECLAIM, "reclaim", true, "reclaiming memory", "Free some memory, or give it more.") \
    X(COMPACTION, "compaction", true, "compacting memory for huge pages", "Set transparent_hugepage/defrag to defer, or reserve huge pages ahead.") \
    X(LOCK, "lock", true, "waiting for a lock or condition", "Find who holds it, and shorten that.") \
    X(KERNEL_LOCK, "kernel_lock", true, "waiting for a lock in the kernel", "Keep that call away from the memory or file that the loop uses.") \
    X(WAIT, "wait", true, "waiting for a condition", "Find who signals it, and why so late.") \
    X(SLEEP, "sleep", true, "in a sleep or blocking call", "Move that call off the loop's thread.") \
    X(STOPPED, "stopped", true, "stopped by a signal, a debugger or the cgroup freezer", "Find what sent SIGSTOP or froze it.") \
    X(SHADER_COMPILE, "shader_compile", true, "waiting for shaders to compile", "Compile them ahead, keep a shader cache, or draw with an ubershader meanwhile.") \
    X(COMPILE_QUEUE, "compile_queue", true, "waiting in the compile queue", "Let required jobs pass speculative ones, or add a worker.") \
    X(PIPELINE_CREATION, "pipeline_creation", true, "creating pipelines", "Create them on a worker, or keep a pipeline cache.") \
    X(GPU_WAIT, "gpu_wait", false, "waiting for the GPU", "Look at what the GPU was given then.") \
    X(PACING, "pacing", false, "held by vsync or a frame limiter", "Look at the compositor.") \
    X(IDLE, "idle", false, "idle, waiting for a request or for input", "") \
    X(UNEXPLAINED, "unexplained", false, "in time that nothing here explains", "")
/* clang-format on */

#define WT_CAUSE_ENUM_(NAME, ...) WT_CAUSE_##NAME,
enum wt_cause {
    WT_CAUSES(WT_CAUSE_ENUM_) WT_N_CAUSES
};

#define WT_MAX_CAUSES 26       /* ours, and those that a newer tracer's file brings */
#define WT_NO_CAUSE UINT32_MAX /* the state of a thread that was not watched */
#define WT_CAUSE_BIT(NAME) (1U << WT_CAUSE_##NAME)

/* The states that every tracer tells apart, in the order in which .ctx version 1 has them. */
#define WT_N_BASIC_STATES 10
extern const enum wt_cause wt_basic_states[WT_N_BASIC_STATES];

struct wt_cause_row {
    char name[32];
    uint32_t is_problem;
    char phrase[96], advice[160];
};

/* The row of a cause; for any other number, one that is named "unknown". */
const struct wt_cause_row *wt_cause(uint32_t cause);

/* The cause with that row's name. A new name takes a spare row for the rest of the program's life,
 * and is WT_CAUSE_UNEXPLAINED when there is none left. */
uint32_t wt_cause_intern(const struct wt_cause_row *row);

/* A cause's name as a thread's state, where a lock is "mutex" and the GPU is "gpu". */
const char *wt_state_name(uint32_t cause);

#endif
