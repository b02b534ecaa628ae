/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * Reading a probe's arguments. Only those that a program needs: each costs two helper calls.
 */
#ifndef WT_BPF_SDK_USDT_H
#define WT_BPF_SDK_USDT_H

#include <linux/ptrace.h>

#include "bpf/loop.h"

#include <bpf/usdt.bpf.h>

static __always_inline uint64_t argument(struct pt_regs *regs, uint64_t number)
{
    long value;
    bpf_usdt_arg(regs, number, &value);
    return (uint64_t)value;
}

/* The programs that call this are sleepable, so a page that is not resident is brought in. */
static __always_inline long read_target(void *to, uint64_t size, uint64_t address)
{
    return bpf_copy_from_user(to, (uint32_t)size, (const void *)address);
}

#endif
