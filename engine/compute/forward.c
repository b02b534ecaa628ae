#include "engine/compute/forward.h"

#include <math.h>

#include "engine/compute/kernels.h"
#include <string.h>

/* Up to three matrices times one input. A job is a chunk of one of them. */
struct projection {
    const float *in;
    size_t tokens;
    const struct matrix *weights[3];
    float *out[3];
};

bool forward_allocate(struct forward *forward, struct arena *arena, struct failure *failure)
{
    const struct shape *shape = &forward->model->shape;
    const size_t column = MAX_BATCH * sizeof(float);
    forward->x = arena_alloc(arena, shape->width, column);
    forward->normed = arena_alloc(arena, shape->width, column);
    forward->queries = arena_alloc(arena, shape->width, column);
    forward->attended = arena_alloc(arena, shape->width, column);
    forward->projected = arena_alloc(arena, shape->width, column);
    forward->keys = arena_alloc(arena, shape->kv_width, column);
    forward->values = arena_alloc(arena, shape->kv_width, column);
    forward->turns = arena_alloc(arena, shape->rope_width, column);
    forward->scores = arena_alloc(arena, shape->experts, column);
    forward->logits = arena_alloc(arena, forward->model->vocab.size, column);
    return arena_check(arena, "the activations", failure);
}

static size_t chunk_rows(const struct matrix *weights)
{
    return CHUNK_BYTES / weights->row_bytes;
}

static size_t chunks(const struct matrix *weights)
{
    return (weights->rows + chunk_rows(weights) - 1) / chunk_rows(weights);
}

static void project_chunk(void *context, size_t job)
{
    const struct projection *projection = context;
    size_t which = 0;
    while (job >= chunks(projection->weights[which]))
        job -= chunks(projection->weights[which++]);
    const struct matrix *whole = projection->weights[which];
    const size_t row = job * chunk_rows(whole);
    const struct matrix rows = matrix_slice(whole, row, chunk_rows(whole));
    kernels_for_this_cpu()->multiply(&rows, projection->in, projection->tokens,
                                     projection->out[which] + row, whole->rows);
}

static void project(struct forward *forward, struct projection projection)
{
    size_t jobs = 0, bytes = 0;
    for (size_t i = 0; i < 3 && projection.weights[i]; i++) {
        jobs += chunks(projection.weights[i]);
        bytes += matrix_bytes(projection.weights[i]);
    }
    pool_run_if_large(forward->pool, project_chunk, &projection, jobs, bytes);
}

/* x / rms(x) * gain, for tokens [first, first + count) of x. */
static void normalise(struct forward *forward, const float *gain, size_t first, size_t count,
                      float *out)
{
    const struct shape *shape = &forward->model->shape;
    for (size_t t = 0; t < count; t++) {
        const float *x = forward->x + (first + t) * shape->width;
        double squares = 0;
        for (size_t i = 0; i < shape->width; i++)
            squares += (double)x[i] * x[i];
        const float scale = (float)(1 / sqrt(squares / (double)shape->width + shape->epsilon));
        for (size_t i = 0; i < shape->width; i++)
            out[t * shape->width + i] = x[i] * scale * gain[i];
    }
}

/* The segment begins at token `first` of the batch. */
static void embed(struct forward *forward, const uint32_t *tokens, const struct segment *segment,
                  size_t first)
{
    const struct shape *shape = &forward->model->shape;
    for (size_t t = first; t < first + segment->count; t++) {
        const struct matrix row = matrix_slice(&forward->model->embedding, tokens[t], 1);
        kernels_for_this_cpu()->unpack(&row, forward->x + t * shape->width);
        float *turns = forward->turns + t * shape->rope_width;
        for (size_t i = 0; i < shape->rope_width; i += 2) {
            const double angle = (double)(segment->pos + t - first) *
                                 pow(shape->rope_base, -(double)i / (double)shape->rope_width);
            turns[i] = (float)cos(angle);
            turns[i + 1] = (float)sin(angle);
        }
    }
}

/* RoPE on [tokens][heads][head_width]: neighbours are the pairs. */
static void rotate(const struct forward *forward, float *vectors, size_t tokens, size_t heads)
{
    const struct shape *shape = &forward->model->shape;
    for (size_t head = 0; head < tokens * heads; head++) {
        const float *turns = forward->turns + head / heads * shape->rope_width;
        float *vector = vectors + head * shape->head_width;
        for (size_t i = 0; i < shape->rope_width; i += 2) {
            const float a = vector[i], b = vector[i + 1];
            vector[i] = a * turns[i] - b * turns[i + 1];
            vector[i + 1] = a * turns[i + 1] + b * turns[i];
        }
    }
}

/* x += attention(norm(x)) */
static void attention_block(struct forward *forward, const struct batch *batch, size_t tokens,
                            size_t index)
{
    const struct shape *shape = &forward->model->shape;
    const struct layer *layer = &forward->model->layers[index];
    normalise(forward, layer->attention_norm, 0, tokens, forward->normed);
    project(forward, (struct projection){forward->normed,
                                         tokens,
                                         {&layer->query, &layer->key, &layer->value},
                                         {forward->queries, forward->keys, forward->values}});
    rotate(forward, forward->queries, tokens, shape->heads);
    rotate(forward, forward->keys, tokens, shape->kv_heads);
    size_t first = 0;
    for (const struct segment *segment = batch->segments;
         segment < batch->segments + batch->n_segments; first += segment++->count) {
        float *keys = segment->cache->keys[index], *values = segment->cache->values[index];
        const size_t bytes = segment->count * shape->kv_width * sizeof(float);
        memcpy(keys + segment->pos * shape->kv_width, forward->keys + first * shape->kv_width,
               bytes);
        memcpy(values + segment->pos * shape->kv_width, forward->values + first * shape->kv_width,
               bytes);
        attention_run(&(struct attention){shape, keys, values, segment->pos, segment->count,
                                          forward->queries + first * shape->width,
                                          forward->attended + first * shape->width},
                      forward->pool);
    }
    project(forward, (struct projection){
                         forward->attended, tokens, {&layer->attention_out}, {forward->projected}});
    for (size_t i = 0; i < tokens * shape->width; i++)
        forward->x[i] += forward->projected[i];
}

/* The best `used` experts, best first, weighted by a softmax among them. */
static void choose(const float *scores, size_t experts, size_t used, struct route *routes)
{
    bool taken[MAX_EXPERTS] = {0};
    float total = 0;
    for (size_t k = 0; k < used; k++) {
        size_t best = 0;
        for (size_t e = 1; e < experts; e++)
            if (!taken[e] && (taken[best] || scores[e] > scores[best]))
                best = e;
        taken[best] = true;
        routes[k].expert = best;
        routes[k].weight = expf(scores[best] - scores[routes[0].expert]);
        total += routes[k].weight;
    }
    for (size_t k = 0; k < used; k++)
        routes[k].weight /= total;
}

/* x += the chosen experts of norm(x). A dense layer's one score stays 0. */
static bool expert_block(struct forward *forward, const struct batch *batch, size_t tokens,
                         size_t index, struct failure *failure)
{
    const struct shape *shape = &forward->model->shape;
    const struct layer *layer = &forward->model->layers[index];
    struct routing *routing = &forward->routing;
    routing->layer = index;
    routing->tokens = tokens;
    routing->used = batch->draft ? 1 : shape->used;
    routing->draft = batch->draft;

    normalise(forward, layer->ffn_norm, 0, tokens, forward->normed);
    if (layer->router.rows)
        project(forward,
                (struct projection){forward->normed, tokens, {&layer->router}, {forward->scores}});
    for (size_t t = 0; t < tokens; t++)
        choose(forward->scores + t * shape->experts, shape->experts, routing->used,
               routing->routes + t * routing->used);
    return experts_run(forward->experts, routing, forward->normed, forward->x, failure);
}

bool forward_run(struct forward *forward, const struct batch *batch, struct failure *failure)
{
    const struct model *model = forward->model;
    size_t tokens = 0, outputs = 0, end = 0;
    for (size_t i = 0; i < batch->n_segments; tokens += batch->segments[i++].count)
        embed(forward, batch->tokens, &batch->segments[i], tokens);
    for (size_t index = 0; index < model->shape.layers; index++) {
        attention_block(forward, batch, tokens, index);
        if (!expert_block(forward, batch, tokens, index, failure))
            return false;
    }
    for (const struct segment *segment = batch->segments;
         segment < batch->segments + batch->n_segments; outputs += segment++->outputs) {
        end += segment->count;
        normalise(forward, model->output_norm, end - segment->outputs, segment->outputs,
                  forward->normed + outputs * model->shape.width);
    }
    if (!outputs)
        return true;
    project(forward,
            (struct projection){forward->normed, outputs, {&model->output}, {forward->logits}});
    for (size_t i = 0; i < outputs * model->vocab.size; i++)
        if (!isfinite(forward->logits[i]))
            return FAIL(failure, "the model's weights are damaged: a logit is not a finite number");
    return true;
}

uint32_t forward_best(const struct forward *forward, size_t output)
{
    const size_t size = forward->model->vocab.size;
    const float *logits = forward->logits + output * size;
    uint32_t best = 0;
    for (uint32_t token = 1; token < size; token++)
        if (logits[token] > logits[best])
            best = token;
    return best;
}
