/* Critical paths through made-up histories. Times are in ms. */
#include "tests/support/unit.h"

#include "analysis/path/walk.h"
#include "format/units.h"

static struct wt_history history;

static struct wt_thread_history *thread(uint32_t tid)
{
    if (!history.threads)
        wt_history_init(&history, NULL, NULL);
    struct wt_thread_history *found = wt_history_get(&history, tid, WT_SECOND);
    found->task = tid;
    found->tgid = tid / 10;
    return found;
}

static void blocked(uint32_t tid, uint64_t from, uint64_t ready, uint64_t to, uint32_t state,
                    uint32_t waker)
{
    wt_history_add_stretch(
        &history, thread(tid),
        (struct wt_stretch){.start_ns = from * WT_MS,
                            .ready_ns = ready * WT_MS,
                            .end_ns = to * WT_MS,
                            .state = state,
                            .waker_tid = waker,
                            .ending = waker ? WT_ENDED_UNKNOWN : WT_ENDED_BY_TIMER});
}

/* The time of thread 10's first 100 ms that ends at a task in a state; with `task` 0, at any. */
static double ms_at(uint32_t task, uint32_t cause)
{
    double ns = 0;
    GArray *steps = wt_walk(&history, thread(10), 0, 100 * WT_MS);
    WT_EACH (const struct wt_step, step, steps)
        ns += !step->sample_ns &&
                      (!task || (step->culprit.task == task && step->culprit.cause == cause))
                  ? step->ns
                  : 0;
    wt_array_free(&steps);
    return ns / 1e6;
}

static void forget(void)
{
    wt_history_free(&history);
    history.threads = NULL;
}

#define EXPECT(task, cause, ms) assert_float_equal((float)ms_at(task, WT_CAUSE_##cause), ms, 1e-3F)

TEST(a_path_follows_wakers_into_another_process_and_passes_a_bystander_by)
{
    blocked(10, 10, 90, 92, WT_CAUSE_WAIT, 11);
    blocked(11, 15, 85, 85, WT_CAUSE_SLEEP, 20);
    blocked(20, 0, 70, 80, WT_CAUSE_SLEEP, 0);
    thread(12);
    EXPECT(10, ON_CPU, 18);
    EXPECT(11, ON_CPU, 10);
    EXPECT(20, SLEEP, 55);
    EXPECT(20, RUN_QUEUE, 10);
    EXPECT(12, ON_CPU, 0);
    forget();
}

TEST(a_spin_goes_to_what_its_partner_did_at_that_moment)
{
    for (uint64_t ms = 2; ms < 100; ms += 4)
        wt_history_add_sample(&history, thread(10),
                              (struct wt_sample){.time_ns = ms * WT_MS, .is_spin = ms > 60});
    for (uint64_t ms = 61; ms < 100; ms += 4)
        blocked(11, ms, ms, ms + 2, WT_CAUSE_RUN_QUEUE, 0);
    EXPECT(10, ON_CPU, 60);
    EXPECT(11, RUN_QUEUE, 40);
    forget();
}

TEST(any_path_adds_up_to_its_span_even_where_wakers_go_in_circles)
{
    for (uint64_t seed = 3, round = 0; round < 300; round++) {
        for (uint32_t tid = 10; tid < 23; tid++)
            for (uint64_t at = 0; thread(tid) && at < 100; at += next_random(&seed) % 9) {
                uint64_t r = next_random(&seed), ready = at + r % 20;
                wt_history_add_sample(
                    &history, thread(tid),
                    (struct wt_sample){.time_ns = at * WT_MS, .is_spin = r >> 40 & 1});
                blocked(tid, at, ready, ready + (r >> 8 & 3),
                        (uint32_t)(r >> 16) % WT_CAUSE_STOPPED, 10 + (uint32_t)(r >> 24) % 14);
                at = ready + 4;
            }
        EXPECT(0, ON_CPU, 100);
        forget();
    }
}
