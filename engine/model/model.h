/* A `llama` model: its shape, its vocabulary, its dense weights in memory, and where its experts
 * are in the file. A dense feed-forward block counts as a layer's only expert. */
#ifndef ENGINE_MODEL_H
#define ENGINE_MODEL_H

#include "engine/model/file.h"
#include "engine/model/vocab.h"

#define MAX_LAYERS 256
#define MAX_EXPERTS 512
#define MAX_USED 16
#define MAX_BATCH 32 /* tokens in one pass */

struct shape {
    size_t layers, width, ffn, heads, kv_heads, rope_width, context;
    size_t experts, used; /* in a layer; for a token */
    size_t head_width, kv_width;
    float epsilon, rope_base;
};

struct layer {
    float *attention_norm, *ffn_norm;
    struct matrix query, key, value, attention_out;
    struct matrix router; /* no rows in a dense model */
    struct expert first_expert;
};

struct model {
    struct arena arena;
    struct shape shape;
    struct vocab vocab;
    struct matrix embedding, output;
    float *output_norm;
    struct layer *layers;
};

/* The file must be mapped, but only during the call. Call model_free() even if it fails. */
bool model_load(struct model *model, struct file *file, struct failure *failure);
void model_free(struct model *model);

/* Experts are numbered through the whole model: layer * experts + index. */
static inline size_t model_experts(const struct model *model)
{
    return model->shape.layers * model->shape.experts;
}

/* Its place in the file; it has no data. */
struct expert model_expert(const struct model *model, size_t id);

#endif
