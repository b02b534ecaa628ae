/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * The maps that all our BPF objects share, and the way into the ring buffer. The loader makes
 * them with the first object and hands them to the others by name.
 */
#ifndef WT_BPF_MAPS_H
#define WT_BPF_MAPS_H

#include <linux/bpf.h>
#include <stdbool.h>

#include <bpf/bpf_helpers.h>

#include "bpf/messages.h"

#define WT_MAP(name, kind, entries, key_type, value_type, flags) \
    struct {                                                     \
        __uint(type, BPF_MAP_TYPE_##kind);                       \
        __uint(max_entries, entries);                            \
        __uint(map_flags, flags);                                \
        __type(key, key_type);                                   \
        __type(value, value_type);                               \
    } name SEC(".maps") __weak

WT_MAP(wt_capture, ARRAY, 1, uint32_t, struct wt_capture, BPF_F_MMAPABLE);
WT_MAP(wt_threads, HASH, WT_MAX_THREADS, uint32_t, struct wt_thread, 0);

struct {
    __uint(type, BPF_MAP_TYPE_RINGBUF);
} wt_ring SEC(".maps") __weak;

char LICENSE[] SEC("license") __weak = "Dual MIT/GPL";

static __always_inline struct wt_capture *the_capture(void)
{
    uint32_t zero = 0;
    return bpf_map_lookup_elem(&wt_capture, &zero);
}

static __always_inline uint64_t target_now(const struct wt_capture *capture)
{
    return bpf_ktime_get_ns() + capture->clock_offset_ns;
}

/* How far a counter or a clock has moved; 0 if it went back. It has no branch to verify. */
static __always_inline uint64_t growth(uint64_t before, uint64_t after)
{
    int64_t grown = (int64_t)(after - before);
    return (uint64_t)(grown & ~(grown >> 63));
}

static __always_inline uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* A leaky bucket. Each use costs `cost_ns`, and the debt may reach `burst_ns`. */
static __always_inline bool within_ration(uint64_t *paid_until_ns, uint64_t now, uint64_t cost_ns,
                                          uint64_t burst_ns)
{
    uint64_t from = *paid_until_ns > now ? *paid_until_ns : now;
    if (from - now > burst_ns)
        return false;
    *paid_until_ns = from + cost_ns;
    return true;
}

static __always_inline struct wt_process *process_at(struct wt_capture *capture, uint64_t index)
{
    barrier_var(index);
    return &capture->processes[index % WT_MAX_PROCESSES];
}

/* Adds to a hash map, and counts it if there is no room. */
static __always_inline void *add_to_map(void *map, const void *key, const void *fresh)
{
    bpf_map_update_elem(map, key, fresh, BPF_NOEXIST);
    void *value = bpf_map_lookup_elem(map, key);
    struct wt_capture *capture = value ? NULL : the_capture();
    if (capture)
        __sync_fetch_and_add(&capture->full_maps, 1);
    return value;
}

static __always_inline struct wt_thread *thread_of(uint32_t tid)
{
    static const struct wt_thread fresh;
    struct wt_thread *thread = bpf_map_lookup_elem(&wt_threads, &tid);
    return thread ? thread : add_to_map(&wt_threads, &tid, &fresh);
}

/* Waking the loader costs more than the trap that brought us here. It drains on a timer, and is
 * woken only by the message that takes the ring past an eighth full. */
static __always_inline uint64_t wake_up_flag(const struct wt_capture *capture, uint64_t used,
                                             uint64_t size)
{
    return used - capture->ring_bytes / 8 < size + BPF_RINGBUF_HDR_SZ ? BPF_RB_FORCE_WAKEUP
                                                                      : BPF_RB_NO_WAKEUP;
}

static __always_inline void submit(const struct wt_capture *capture, void *message, uint64_t size)
{
    bpf_ringbuf_submit(message,
                       wake_up_flag(capture, bpf_ringbuf_query(&wt_ring, BPF_RB_AVAIL_DATA), size));
}

/* Context may fill only half of the ring, so that it never crowds out a window or a frame. */
static __always_inline void *reserve_context(struct wt_capture *capture, uint16_t kind,
                                             uint32_t tid, uint64_t size)
{
    if (!capture->on)
        return NULL;
    struct wt_message *message = NULL;
    if (bpf_ringbuf_query(&wt_ring, BPF_RB_AVAIL_DATA) + size <= capture->ring_bytes / 2)
        message = bpf_ringbuf_reserve(&wt_ring, size, 0);
    if (!message) {
        __sync_fetch_and_add(&capture->context_lost, 1);
        return NULL;
    }
    *message = (struct wt_message){kind, WT_NO_LOOP, tid};
    return message;
}

#endif
