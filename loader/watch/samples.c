#include "loader/watch/samples.h"

#define REMEMBERED 4.0 /* samples that a span passes on to the next */

/* A sample's period is cleared once it is written. */
static void write_one(struct wt_samples *samples, struct wt_sample_message *message)
{
    struct wt_ctx_sample *sample = &message->sample;
    if (!sample->period_ns)
        return;
    sample->stack = wt_unwind(samples->unwinder, &message->stack);
    wt_put_context(samples->outlet, WT_CTX_SAMPLE, sample->time_ns, sample, sizeof *sample, NULL);
    sample->period_ns = 0;
}

void wt_samples_add(struct wt_samples *samples, const struct wt_sample_message *message,
                    uint64_t slow_since_ns)
{
    struct wt_sample_message *slot = &samples->pending[samples->added++ % WT_PENDING_SAMPLES];
    if (slot->sample.time_ns >= slow_since_ns)
        write_one(samples, slot);
    *slot = *message;
    if (message->is_loop) {
        samples->of_loop++;
        samples->in_driver += wt_is_in_gpu_driver(samples->unwinder, &message->stack);
    }
}

void wt_samples_write(struct wt_samples *samples, uint64_t from_ns, uint64_t to_ns)
{
    for (uint64_t i = 0; i < WT_PENDING_SAMPLES; i++) {
        struct wt_sample_message *slot =
            &samples->pending[(samples->added + i) % WT_PENDING_SAMPLES];
        if (slot->sample.time_ns >= from_ns && slot->sample.time_ns <= to_ns)
            write_one(samples, slot);
    }
}

double wt_samples_driver_share(struct wt_samples *samples)
{
    double share = samples->in_driver > 0 ? samples->in_driver / samples->of_loop : 0;
    if (samples->of_loop > REMEMBERED) {
        samples->of_loop = REMEMBERED;
        samples->in_driver = share * REMEMBERED;
    }
    return share;
}

uint32_t wt_samples_latest_stack(struct wt_samples *samples, uint32_t tid)
{
    for (uint64_t i = 1; i <= WT_PENDING_SAMPLES; i++) {
        struct wt_sample_message *slot =
            &samples->pending[(samples->added - i) % WT_PENDING_SAMPLES];
        if (slot->sample.tid == tid)
            return wt_unwind(samples->unwinder, &slot->stack);
    }
    return 0;
}
