#include "engine/compute/attention.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "engine/compute/kernels.h"

#define GROWTH 128 /* positions */
#define STRETCH 64 /* positions that are scored at once */

static bool grow(float **buffer, size_t floats)
{
    float *grown = reallocarray(*buffer, floats, sizeof *grown);
    if (grown)
        *buffer = grown;
    return grown;
}

bool kv_reserve(struct kv_cache *cache, const struct shape *shape, size_t positions,
                struct failure *failure)
{
    if (positions > shape->context)
        positions = shape->context;
    if (positions <= cache->capacity)
        return true;
    const size_t capacity = (positions + GROWTH - 1) / GROWTH * GROWTH;
    for (size_t i = 0; i < shape->layers; i++)
        if (!grow(&cache->keys[i], capacity * shape->kv_width) ||
            !grow(&cache->values[i], capacity * shape->kv_width))
            return FAIL(failure, "out of memory for a KV cache of %zu positions", capacity);
    cache->capacity = capacity;
    return true;
}

void kv_free(struct kv_cache *cache)
{
    for (size_t i = 0; i < MAX_LAYERS; i++) {
        free(cache->keys[i]);
        free(cache->values[i]);
    }
}

static void scale(float *values, size_t count, float factor)
{
    for (size_t i = 0; i < count; i++)
        values[i] *= factor;
}

/* One head of one token. The softmax keeps a running peak, so it needs no buffer that grows. */
static void attend(void *context, size_t job)
{
    const struct attention *attention = context;
    const struct shape *shape = attention->shape;
    const size_t width = shape->head_width;
    const size_t kv_at = job % shape->heads / (shape->heads / shape->kv_heads) * width;
    const struct matrix keys = {.type = WEIGHT_F32,
                                .rows = attention->pos + job / shape->heads + 1,
                                .columns = width,
                                .row_bytes = shape->kv_width * sizeof(float),
                                .data = (const uint8_t *)(attention->keys + kv_at)};
    float *restrict out = memset(attention->out + job * width, 0, width * sizeof(float));
    const float sharpness = 1 / sqrtf((float)width);
    float peak = -INFINITY, total = 0;
    for (size_t first = 0; first < keys.rows; first += STRETCH) {
        const struct matrix some = matrix_slice(&keys, first, STRETCH);
        float scores[STRETCH];
        kernels_for_this_cpu()->multiply(&some, attention->queries + job * width, 1, scores, 0);
        for (size_t i = 0; i < some.rows; i++) {
            const float score = scores[i] * sharpness;
            if (score > peak) {
                const float fade = expf(peak - score);
                scale(out, width, fade);
                total *= fade;
                peak = score;
            }
            const float weight = expf(score - peak);
            const float *value = attention->values + (first + i) * shape->kv_width + kv_at;
            for (size_t j = 0; j < width; j++)
                out[j] += weight * value[j];
            total += weight;
        }
    }
    scale(out, width, 1 / total);
}

void attention_run(struct attention *attention, struct pool *pool)
{
    const size_t jobs = attention->tokens * attention->shape->heads;
    const size_t floats = jobs * attention->shape->head_width * (attention->pos + 1);
    pool_run_if_large(pool, attend, attention, jobs, floats * sizeof(float));
}
