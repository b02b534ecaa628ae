/* Private to the SDK: how it declares and fires a probe. */
#ifndef WT_USDT_PROBE_H
#define WT_USDT_PROBE_H

#define _SDT_HAS_SEMAPHORES 1
/* Registers only: libbpf 1.1 cannot parse indexed, %rip-relative or %xmm operands. */
#define STAP_SDT_ARG_CONSTRAINT r
#define SDT_USE_VARIADIC
#include <sys/sdt.h>

#include "usdt/wtrace.h"

#define WT_SEMAPHORE(probe)                  \
    __attribute__((section(".probes"), used, \
                   visibility("hidden"))) volatile unsigned short wtrace_##probe##_semaphore

/* The barrier puts what an argument points to in memory before a tracer reads it. */
#define WT_FIRE(probe, ...)                          \
    do {                                             \
        if (wtrace_##probe##_semaphore) {            \
            __asm__ volatile("" ::: "memory");       \
            STAP_PROBEV(wtrace, probe, __VA_ARGS__); \
            __asm__ volatile("" ::: "memory");       \
        }                                            \
    } while (0)

/* A number that no other loop or renderer of the process has had. */
uint64_t wtrace_new_id_(void);

/* Fires `loop_state`. `number` is the request's or the frame's. */
void wtrace_loop_state_(uint64_t id, enum wtrace_loop_state state, uint64_t number,
                        uint64_t time_ns);

#endif
