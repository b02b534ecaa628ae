/* The parts of the BPF programs that are plain arithmetic. */
#include "tests/support/unit.h"

#include "bpf/kernel/blocked.h"
#include "bpf/kernel/waits.h"
#include "bpf/llama/batch.h"

static enum wt_state state_in(int64_t syscall, uint64_t second, uint64_t third)
{
    return wt_blocked_state(&(struct wt_blocked){
        .syscall = syscall, .second_argument = second, .third_argument = third});
}

TEST(a_blocked_thread_is_known_by_its_system_call)
{
    assert_int_equal(state_in(__NR_futex, FUTEX_WAIT_PRIVATE, 2), WT_STATE_MUTEX);
    assert_int_equal(state_in(__NR_futex, FUTEX_LOCK_PI_PRIVATE, 0), WT_STATE_MUTEX);
    assert_int_equal(state_in(__NR_futex, FUTEX_WAIT_BITSET_PRIVATE | FUTEX_CLOCK_REALTIME, 2),
                     WT_STATE_WAIT);
    assert_int_equal(state_in(__NR_futex, FUTEX_WAIT_PRIVATE, 16), WT_STATE_WAIT);
    assert_int_equal(state_in(__NR_ioctl, 0xc02864c3 /* DRM's syncobj wait */, 0), WT_STATE_GPU);
    assert_int_equal(state_in(__NR_ioctl, 0x5413 /* a terminal's */, 0), WT_STATE_SLEEP);
    assert_int_equal(state_in(__NR_read, 0, 0), WT_STATE_SLEEP);
    assert_int_equal(state_in(__NR_pread64, 0, 0), WT_STATE_DISK);
}

TEST(io_wait_inside_a_fault_is_the_faults)
{
    struct wt_blocked blocked = {.io_wait = true, .syscall = -1};
    assert_int_equal(wt_blocked_state(&blocked), WT_STATE_DISK);
    blocked.in_fault = true;
    assert_int_equal(wt_blocked_state(&blocked), WT_STATE_FAULT);
}

TEST(the_wait_clock_runs_only_while_a_loop_waits_at_any_uptime)
{
    const uint64_t uptimes[] = {0, (1ULL << 56) - 150, UINT64_MAX / 2};
    for (size_t i = 0; i < sizeof uptimes / sizeof *uptimes; i++) {
        uint64_t t = uptimes[i], word = 0, start = wt_wait_clock(word, t);
        word += wt_wait_step(t + 100);
        assert_int_equal(wt_waited_between(start, wt_wait_clock(word, t + 130), 999), 30);
        word -= wt_wait_step(t + 200);
        assert_int_equal(wt_waited_between(start, wt_wait_clock(word, t + 900), 999), 100);
        assert_int_equal(wt_waited_between(start, wt_wait_clock(word, t + 900), 40), 40);
        assert_int_equal(wt_waited_between(start + 1, start, 999), 0);
    }
}

static struct wt_llama_sequence sequence;
static uint32_t batches;

/* Positions [from, to) of one sequence, of which the last `outputs` are output. */
static void expect_batch(int from, int to, int outputs, uint32_t generated, uint32_t new_prompts)
{
    struct wt_llama_tally tally = {0};
    batches++;
    for (int pos = from; pos < to; pos++)
        wt_llama_tally_token(&tally, &sequence, batches, pos, pos >= to - outputs);
    assert_int_equal(tally.generated, generated);
    assert_int_equal(tally.prompt_tokens, (uint32_t)(to - from) - generated);
    assert_int_equal(tally.new_prompts, new_prompts);
}

TEST(a_sequences_prompts_are_told_from_its_generation)
{
    expect_batch(70, 71, 1, 1, 0); /* attached in mid-generation */
    expect_batch(0, 32, 0, 0, 1);  /* a prompt in three chunks, the last of one token */
    expect_batch(32, 64, 0, 0, 0);
    expect_batch(64, 65, 1, 0, 0);
    expect_batch(65, 66, 1, 1, 0);
    expect_batch(66, 71, 5, 5, 0); /* four drafts, of which one was accepted */
    expect_batch(68, 69, 1, 1, 0);
    expect_batch(64, 65, 1, 0, 1); /* the same prompt again, from the cache */
    expect_batch(65, 75, 1, 0, 1); /* the next turn of a chat */
}
