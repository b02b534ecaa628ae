/* Calls of llama.cpp that no server here makes, and the windows that they become. */
#include "tests/support/unit.h"

#include "loader/llama/adapter.h"

#define CONTEXT 0x1000

static struct wt_llama_adapter adapter;
static struct wt_capture capture;
static uint64_t now_ns;
static struct {
    struct wt_share of[64];
    size_t count;
} shares;

static void take_window(void *drain, const struct wt_window_message *message,
                        const struct wt_share *given, size_t count)
{
    (void)drain, (void)message;
    for (size_t i = 0; i < count; i++)
        shares.of[shares.count++ % 64] = given[i];
}

static void take_load(void *drain, uint16_t loop, struct wt_ctx_load load)
{
    (void)drain, (void)loop, (void)load;
}

static void take_start(void *drain, uint32_t process, uint64_t time_ns)
{
    (void)drain, (void)process, (void)time_ns;
}

static void begin(void)
{
    memset(&adapter, 0, sizeof adapter);
    memset(&capture, 0, sizeof capture);
    shares.count = 0;
    wt_llama_adapter_init(&adapter, &capture,
                          (struct wt_outlet){take_window, take_load, take_start, NULL, NULL});
    for (uint32_t process = 0; process < WT_MAX_PROCESSES; process++)
        wt_llama_join(&adapter, process, "");
}

static void end(void)
{
    wt_llama_tick(&adapter, now_ns, true);
    wt_llama_adapter_free(&adapter);
}

static void call(enum wt_llama_kind kind, uint64_t handle, uint64_t a, uint64_t b)
{
    wt_llama_take_event(
        &adapter, 0,
        &(struct wt_llama_event){kind, handle, a, b, {.time_ns = now_ns += 1000, .tid = 1}});
}

/* Its positions go up by `step`. Its last `outputs` are asked for, and `used` of those fetched. */
static void decode(int pos, int step, int count, int outputs, int used)
{
    struct wt_llama_tokens batch = {.batch = CONTEXT, .count = (uint32_t)count};
    for (int i = 0; i < count; i++)
        batch.tokens[i] = (struct wt_llama_token){pos + i, pos + i * step, 0, i >= count - outputs};
    wt_llama_take_tokens(&adapter, &batch);
    call(WT_LLAMA_DECODE, CONTEXT, (uint64_t)count, 0);
    call(WT_LLAMA_RETURNED, 0, 0, 0);
    for (int i = 0; i < used; i++) {
        call(WT_LLAMA_SYNCHRONIZE, CONTEXT, 0, 0);
        call(WT_LLAMA_FETCH, CONTEXT, (uint64_t)count - (uint64_t)outputs + (uint64_t)i, 0);
        call(WT_LLAMA_ACCEPT, 0, 0, 0);
    }
}

#define EXPECT(i, id, prompt, drafts, tokens)                                           \
    assert_memory_equal(((uint64_t[]){shares.of[i].request, shares.of[i].prompt_tokens, \
                                      shares.of[i].drafted, shares.of[i].emitted}),     \
                        ((uint64_t[]){id, prompt, drafts, tokens}), 4 * sizeof(uint64_t))

TEST(a_prompt_in_pieces_then_drafts_then_another_request)
{
    begin();
    decode(0, 1, 16, 0, 0);
    decode(16, 1, 4, 1, 1);
    decode(20, 1, 5, 5, 2);
    decode(22, 1, 1, 1, 1);
    decode(10, 1, 6, 1, 1);
    end();
    EXPECT(0, 0, 16, 0, 0);
    EXPECT(1, 0, 4, 0, 1);
    EXPECT(2, 0, 0, 4, 2);
    EXPECT(3, 0, 0, 0, 1);
    EXPECT(4, 1, 6, 0, 1);
    assert_int_equal(shares.of[4].cached_tokens, 10);
}

TEST(an_image_is_part_of_its_prompt_though_its_tokens_share_a_position)
{
    begin();
    decode(0, 1, 5, 0, 0);
    decode(5, 0, 16, 0, 0);
    decode(5, 0, 16, 0, 0);
    decode(11, 1, 3, 1, 1);
    end();
    EXPECT(3, 0, 3, 0, 1);
}

TEST(drafts_that_are_verified_again_after_a_checkpoint_count_once)
{
    begin();
    decode(0, 1, 8, 1, 1);
    decode(8, 1, 5, 5, 3);
    decode(8, 1, 3, 3, 3);
    decode(11, 1, 1, 1, 1);
    end();
    EXPECT(1, 0, 0, 4, 0);
    EXPECT(2, 0, 0, 2, 3);
}

TEST(any_calls_in_any_order_give_no_more_tokens_than_were_decoded)
{
    uint64_t seed = 7;
    begin();
    for (int i = 0; i < 50000; i++) {
        uint64_t r = next_random(&seed);
        int count = 1 + (int)(r >> 8 & 15);
        if (r % 3)
            call((enum wt_llama_kind)(r / 3 % (WT_LLAMA_BATCH_OUTPUT + 1)), CONTEXT * (r >> 40 & 3),
                 r >> 44 & 3, r >> 50 & 1 ? CONTEXT : r >> 20);
        else
            decode((int)(r >> 16 & 31) - 2, (int)(r >> 24 & 1), count, (int)(r >> 32 & 3) % count,
                   (int)(r >> 36 & 1));
        const struct wt_share *last = &shares.of[(shares.count + 63) % 64];
        assert_true(last->emitted <= last->drafted + 1);
        now_ns += r >> 60 ? 0 : 1000000000;
        if (!(r >> 58))
            wt_llama_tick(&adapter, now_ns, false);
    }
    end();
    assert_true(shares.count > 1000);
}
