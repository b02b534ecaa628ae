#include "engine/model/model.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "engine/compute/kernels.h"

#define MAX_CONTEXT ((size_t)1 << 24)

struct loader {
    struct model *model;
    struct file *file;
    struct gguf gguf;
    struct failure *failure;
    char prefix[32]; /* of the current layer's tensors */
};

static bool count(struct loader *loader, const char *key, size_t least, size_t most, size_t *value)
{
    return gguf_count(&loader->gguf, key, least, most, value, loader->failure);
}

static bool load_heads(struct loader *loader, struct shape *shape)
{
    if (!count(loader, "llama.attention.head_count", 1, shape->width, &shape->heads))
        return false;
    shape->kv_heads = shape->heads;
    shape->rope_width = shape->head_width = shape->width / shape->heads;
    if (!count(loader, "llama.attention.head_count_kv", 1, shape->heads, &shape->kv_heads) ||
        !count(loader, "llama.rope.dimension_count", 0, shape->head_width, &shape->rope_width))
        return false;
    if (shape->width % shape->heads || shape->heads % shape->kv_heads)
        return FAIL(loader->failure,
                    "a width of %zu, %zu heads and %zu KV heads do not divide evenly", shape->width,
                    shape->heads, shape->kv_heads);
    if (shape->rope_width % 2)
        return FAIL(loader->failure, "llama.rope.dimension_count is odd");
    shape->kv_width = shape->kv_heads * shape->head_width;
    return true;
}

static bool load_rope(struct loader *loader, struct shape *shape)
{
    const struct gguf *gguf = &loader->gguf;
    float factor = 1;
    shape->rope_base = 10000;
    if (!gguf_positive(gguf, "llama.rope.freq_base", &shape->rope_base, loader->failure) ||
        !gguf_positive(gguf, "llama.rope.scale_linear", &factor, loader->failure) ||
        !gguf_positive(gguf, "llama.rope.scaling.factor", &factor, loader->failure))
        return false;
    return factor == 1 || FAIL(loader->failure, "RoPE scaling is not supported");
}

/* Leaves `experts` at 0 for a dense model. */
static bool load_shape(struct loader *loader, struct shape *shape)
{
    if (!gguf_expect(&loader->gguf, "general.architecture", "llama", loader->failure) ||
        !count(loader, "llama.block_count", 1, MAX_LAYERS, &shape->layers) ||
        !count(loader, "llama.embedding_length", 1, MAX_COLUMNS, &shape->width) ||
        !count(loader, "llama.feed_forward_length", 1, MAX_COLUMNS, &shape->ffn) ||
        !count(loader, "llama.context_length", 1, MAX_CONTEXT, &shape->context) ||
        !count(loader, "llama.expert_count", 0, MAX_EXPERTS, &shape->experts))
        return false;
    return count(loader, "llama.expert_used_count", shape->experts > 0,
                 shape->experts < MAX_USED ? shape->experts : MAX_USED, &shape->used) &&
           gguf_positive(&loader->gguf, "llama.attention.layer_norm_rms_epsilon", &shape->epsilon,
                         loader->failure) &&
           load_heads(loader, shape) && load_rope(loader, shape);
}

/* Finds a tensor of `depth` matrices, and gives the first. */
static bool locate(struct loader *loader, const char *stem, size_t columns, size_t rows,
                   size_t depth, struct matrix *matrix)
{
    char name[96];
    snprintf(name, sizeof name, "%s%s.weight", loader->prefix, stem);
    struct gguf_tensor *tensor = gguf_tensor(&loader->gguf, name);
    if (!tensor)
        return FAIL(loader->failure, "tensor %s is missing", name);
    const uint64_t *has = tensor->shape;
    if (has[0] != columns || has[1] != rows || has[2] != depth || has[3] != 1)
        return FAIL(loader->failure,
                    "tensor %s is %" PRIu64 "x%" PRIu64 "x%" PRIu64 "x%" PRIu64
                    ", but the model's keys make it %zux%zux%zux1",
                    name, has[0], has[1], has[2], has[3], columns, rows, depth);
    tensor->used = true;
    *matrix = (struct matrix){.type = tensor->format->type,
                              .rows = rows,
                              .columns = columns,
                              .row_bytes = tensor->bytes / depth / rows,
                              .offset = tensor->offset};
    return true;
}

static bool load_matrix(struct loader *loader, const char *stem, size_t rows, struct matrix *matrix)
{
    struct arena *arena = &loader->model->arena;
    if (!locate(loader, stem, loader->model->shape.width, rows, 1, matrix))
        return false;
    uint8_t *data = arena_alloc(arena, matrix->rows, matrix->row_bytes);
    if (!arena_check(arena, "the dense weights", loader->failure))
        return false;
    file_fetch(loader->file, matrix, data);
    return file_check(loader->file, loader->failure);
}

static bool load_norm(struct loader *loader, const char *stem, float **norm)
{
    struct matrix stored;
    *norm = arena_alloc(&loader->model->arena, loader->model->shape.width, sizeof **norm);
    if (!load_matrix(loader, stem, 1, &stored))
        return false;
    kernels_for_this_cpu()->unpack(&stored, *norm);
    return true;
}

static bool locate_experts(struct loader *loader, const struct shape *shape, struct layer *layer)
{
    static const char *const stems[2][PARTS] = {{"ffn_gate", "ffn_up", "ffn_down"},
                                                {"ffn_gate_exps", "ffn_up_exps", "ffn_down_exps"}};
    const bool routed = shape->experts > 0;
    for (size_t part = 0; part < PARTS; part++)
        if (!locate(loader, stems[routed][part], part == DOWN ? shape->ffn : shape->width,
                    part == DOWN ? shape->width : shape->ffn, routed ? shape->experts : 1,
                    &layer->first_expert.part[part]))
            return false;
    return !routed || load_matrix(loader, "ffn_gate_inp", shape->experts, &layer->router);
}

static bool load_layer(struct loader *loader, const struct shape *shape, size_t index)
{
    struct layer *layer = &loader->model->layers[index];
    snprintf(loader->prefix, sizeof loader->prefix, "blk.%zu.", index);
    return load_norm(loader, "attn_norm", &layer->attention_norm) &&
           load_matrix(loader, "attn_q", shape->width, &layer->query) &&
           load_matrix(loader, "attn_k", shape->kv_width, &layer->key) &&
           load_matrix(loader, "attn_v", shape->kv_width, &layer->value) &&
           load_matrix(loader, "attn_output", shape->width, &layer->attention_out) &&
           load_norm(loader, "ffn_norm", &layer->ffn_norm) && locate_experts(loader, shape, layer);
}

static bool load_weights(struct loader *loader, struct model *model)
{
    model->layers = arena_alloc(&model->arena, model->shape.layers, sizeof *model->layers);
    if (!load_matrix(loader, "token_embd", model->vocab.size, &model->embedding) ||
        !load_norm(loader, "output_norm", &model->output_norm))
        return false;
    model->output = model->embedding;
    if (gguf_tensor(&loader->gguf, "output.weight") &&
        !load_matrix(loader, "output", model->vocab.size, &model->output))
        return false;
    for (size_t i = 0; i < model->shape.layers; i++)
        if (!load_layer(loader, &model->shape, i))
            return false;
    return true;
}

/* To leave out a bias or a table of frequencies would give wrong text without a word. */
static bool all_tensors_used(const struct loader *loader)
{
    for (size_t i = 0; i < loader->gguf.n_tensors; i++)
        if (!loader->gguf.tensors[i].used)
            return FAIL(loader->failure, "tensor %.*s is not supported",
                        SPAN_ARGS(loader->gguf.tensors[i].name));
    return true;
}

bool model_load(struct model *model, struct file *file, struct failure *failure)
{
    struct loader loader = {.model = model, .file = file, .failure = failure};
    *model = (struct model){0};
    const bool ok = gguf_parse(&loader.gguf, file->map, file->size, failure) &&
                    load_shape(&loader, &model->shape) &&
                    vocab_load(&model->vocab, &loader.gguf, &model->arena, failure) &&
                    load_weights(&loader, model) && all_tensors_used(&loader);
    gguf_free(&loader.gguf);
    if (!model->shape.experts)
        model->shape.experts = model->shape.used = 1;
    return ok || FAIL(failure, "cannot load %s: %s", file->path, failure->text);
}

void model_free(struct model *model)
{
    arena_free(&model->arena);
}

struct expert model_expert(const struct model *model, size_t id)
{
    struct expert expert = model->layers[id / model->shape.experts].first_expert;
    for (size_t part = 0; part < PARTS; part++)
        expert.part[part].offset += id % model->shape.experts * matrix_bytes(&expert.part[part]);
    return expert;
}
