/* Records of .ctx through the encoder and the decoder. */
#include "tests/support/unit.h"

#include "format/ctx_decode.h"
#include "format/ctx_encode.h"

static struct wt_ctx_decoder decoder;
static struct wt_ctx_record got;

static void pass(enum wt_ctx_kind kind, const void *record)
{
    uint8_t bytes[WT_CTX_MAX_ENCODED];
    const uint8_t *at = bytes;
    size_t size = wt_ctx_encode(bytes, kind, record);
    wt_ctx_decode(&decoder, &at, size, ~0U, &got);
    assert_ptr_equal(at, bytes + size);
}

TEST(a_newer_writers_causes_are_known_by_their_names)
{
    wt_ctx_decoder_init(&decoder, WT_CTX_VERSION);
    pass(WT_CTX_CAUSE, &(struct wt_ctx_cause){0, {"thermal", true, "too hot", "Cool it."}});
    pass(WT_CTX_CAUSE, &(struct wt_ctx_cause){1, *wt_cause(WT_CAUSE_DISK)});
    static const struct wt_ctx_span span = {.start_ns = 9,
                                            .end_ns = 5,
                                            .usage.self_ns = {70, UINT64_MAX},
                                            .n_parts = 1,
                                            .parts = {{1, 0, UINT32_MAX}}};
    pass(WT_CTX_SPAN, &span);
    assert_int_equal(got.span.usage.self_ns[WT_CAUSE_DISK], UINT64_MAX);
    assert_int_equal(got.span.usage.self_ns[WT_N_CAUSES], 70);
    assert_string_equal(wt_cause(WT_N_CAUSES)->advice, "Cool it.");
    assert_int_equal(got.span.end_ns, 5);
    assert_memory_equal(got.span.parts, span.parts, sizeof *span.parts);
}

TEST(the_largest_span_fits_and_comes_back)
{
    static struct wt_ctx_span span;
    memset(&span, 0xff, sizeof span);
    span.n_parts = WT_MAX_PATH_PARTS;
    wt_ctx_decoder_init(&decoder, WT_CTX_VERSION);
    pass(WT_CTX_SPAN, &span);
    assert_memory_equal(got.span.parts, span.parts, sizeof span.parts);
}
