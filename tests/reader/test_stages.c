/* Who waited behind whom, and which requests a page keeps. */
#include "tests/support/unit.h"

#include "analysis/requests/stages.h"

static void add(struct wt_evidence *evidence, uint64_t id, uint64_t arrived_ms, uint64_t start_ms)
{
    wt_evidence_add_request(evidence,
                            &(struct wt_ctx_request){.id = id,
                                                     .arrived_ns = arrived_ms * WT_MS,
                                                     .start_ns = start_ms * WT_MS,
                                                     .first_token_ns = (start_ms + 1) * WT_MS,
                                                     .end_ns = (start_ms + 10) * WT_MS,
                                                     .flags = WT_REQUEST_KNOWS_START,
                                                     .tokens = 1,
                                                     .busy_slots = arrived_ms < start_ms});
}

TEST(thinning_keeps_the_longest_wait_and_the_request_that_had_the_slot)
{
    struct wt_evidence evidence = {.range = WT_ALL_TIME};
    for (uint64_t id = 0; id < 50; id++)
        add(&evidence, id, 100 + 20 * id, 100 + 20 * id);
    add(&evidence, 77, 702, 710); /* request 30 runs from 700 to 710 */
    GArray *requests = wt_stage_requests(&evidence);
    wt_keep_worst_requests(requests, 3);
    assert_in_range(wt_count(requests), 2, 5);
    const struct wt_staged_request *all = WT_FIRST(requests, struct wt_staged_request),
                                   *last = &all[wt_count(requests) - 1];
    assert_int_equal(last->is->id, 77);
    assert_int_equal(all[last->queued_behind].is->id, 30);
    assert_int_equal(all->queued_behind, -1);
    wt_array_free(&requests);
    wt_evidence_free(&evidence);
}
