#include "engine/model/make_model.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/model/noise.h"

#define LAYERS 8
#define HEAD_WIDTH 64
#define CONTEXT 4096
#define TOKENS 512
#define FIRST_BYTE 3 /* after <unk>, <s> and </s> */
#define FIRST_PIECE (FIRST_BYTE + 256)

enum filling {
    ONES,
    EMBEDDING,
    MIXING,   /* keeps the size of its input */
    RESIDUAL, /* what is added to the token's vector: smaller, so that the token still counts */
    ROUTER,
    OUTPUT
};

struct tensor {
    char name[48];
    enum filling filling;
    const struct weight_format *format;
    size_t shape[3];
};

struct plan {
    const struct recipe *recipe;
    struct shape shape;
    struct tensor tensors[3 + 10 * LAYERS];
    size_t n_tensors;
};

struct writer {
    FILE *out; /* NULL to count only */
    size_t bytes, keys;
};

/* ---- The shape ---- */

static size_t row_bytes(const struct tensor *tensor)
{
    return tensor->shape[0] / tensor->format->block_weights * tensor->format->block_bytes;
}

static size_t padded(size_t bytes)
{
    return (bytes + GGUF_ALIGNMENT - 1) / GGUF_ALIGNMENT * GGUF_ALIGNMENT;
}

static size_t tensor_bytes(const struct tensor *tensor)
{
    return padded(row_bytes(tensor) * tensor->shape[1] * tensor->shape[2]);
}

/* `layer` is LAYERS for a tensor of the whole model. */
static void add(struct plan *plan, size_t layer, const char *stem, enum filling filling,
                size_t columns, size_t rows, size_t depth)
{
    struct tensor *tensor = &plan->tensors[plan->n_tensors++];
    *tensor = (struct tensor){"", filling, plan->recipe->format, {columns, rows, depth}};
    if (filling == ONES || filling == ROUTER)
        tensor->format = weight_format_of(WEIGHT_F32);
    if (layer == LAYERS)
        snprintf(tensor->name, sizeof tensor->name, "%s.weight", stem);
    else
        snprintf(tensor->name, sizeof tensor->name, "blk.%zu.%s.weight", layer, stem);
}

/* Returns the tensors' size. The experts come last, so that reading the rest leaves them cold. */
static size_t lay_out(struct plan *plan, size_t layers, size_t width, size_t ffn)
{
    const size_t heads = width / HEAD_WIDTH, kv_heads = heads < 4 ? 1 : heads / 4;
    const size_t experts = plan->recipe->experts;
    plan->shape = (struct shape){layers, width, ffn, heads, .kv_heads = kv_heads};
    plan->n_tensors = 0;
    add(plan, LAYERS, "token_embd", EMBEDDING, width, TOKENS, 1);
    add(plan, LAYERS, "output_norm", ONES, width, 1, 1);
    add(plan, LAYERS, "output", OUTPUT, width, TOKENS, 1);
    for (size_t i = 0; i < layers; i++) {
        add(plan, i, "attn_norm", ONES, width, 1, 1);
        add(plan, i, "attn_q", MIXING, width, width, 1);
        add(plan, i, "attn_k", MIXING, width, kv_heads * HEAD_WIDTH, 1);
        add(plan, i, "attn_v", MIXING, width, kv_heads * HEAD_WIDTH, 1);
        add(plan, i, "attn_output", RESIDUAL, width, width, 1);
        add(plan, i, "ffn_norm", ONES, width, 1, 1);
        add(plan, i, "ffn_gate_inp", ROUTER, width, experts, 1);
    }
    for (size_t i = 0; i < layers; i++) {
        add(plan, i, "ffn_gate_exps", MIXING, width, ffn, experts);
        add(plan, i, "ffn_up_exps", MIXING, width, ffn, experts);
        add(plan, i, "ffn_down_exps", RESIDUAL, ffn, width, experts);
    }
    size_t bytes = 0;
    for (size_t i = 0; i < plan->n_tensors; i++)
        bytes += tensor_bytes(&plan->tensors[i]);
    return bytes;
}

/* The widest model with square experts that fits. Its experts then grow to reach the size, and it
 * sheds the layers by which that overshoots. */
static size_t choose_shape(struct plan *plan)
{
    const size_t target = plan->recipe->size_mib << 20;
    const size_t block = plan->recipe->format->block_weights, step = block < 32 ? 32 : block;
    size_t layers = LAYERS, width = block < HEAD_WIDTH ? HEAD_WIDTH : block;
    while (lay_out(plan, layers, 2 * width, 2 * width) <= target)
        width *= 2;
    size_t ffn = width;
    while (lay_out(plan, layers, width, ffn) < target && ffn < MAX_COLUMNS)
        ffn += step;
    while (layers > 1 && lay_out(plan, layers - 1, width, ffn) >= target)
        layers--;
    return lay_out(plan, layers, width, ffn);
}

/* ---- The header ---- */

static void put(struct writer *writer, const void *bytes, size_t size)
{
    if (writer->out)
        fwrite(bytes, 1, size, writer->out);
    writer->bytes += size;
}

static void put_number(struct writer *writer, uint64_t value, size_t size)
{
    put(writer, &value, size);
}

static void put_string(struct writer *writer, const char *text)
{
    put_number(writer, strlen(text), 8);
    put(writer, text, strlen(text));
}

static void pad(struct writer *writer)
{
    static const uint8_t zeros[GGUF_ALIGNMENT];
    put(writer, zeros, padded(writer->bytes) - writer->bytes);
}

static void put_key(struct writer *writer, const char *name, enum gguf_type type)
{
    put_string(writer, name);
    put_number(writer, type, 4);
    writer->keys++;
}

static void put_count(struct writer *writer, const char *name, size_t value)
{
    put_key(writer, name, GGUF_U32);
    put_number(writer, value, 4);
}

static void put_text(struct writer *writer, const char *name, const char *value)
{
    put_key(writer, name, GGUF_STRING);
    put_string(writer, value);
}

static void begin_token_array(struct writer *writer, const char *name, enum gguf_type type)
{
    put_key(writer, name, GGUF_ARRAY);
    put_number(writer, type, 4);
    put_number(writer, TOKENS, 8);
}

/* After the bytes come a space, the letters, and syllables with and without a space before. */
static void name_token(size_t token, char name[static 16])
{
    static const char *const controls[FIRST_BYTE] = {"<unk>", "<s>", "</s>"};
    static const char onsets[] = "bcdfghjklmnpqrstvwxz", vowels[] = "aeiouy";
    const size_t first_letter = FIRST_PIECE + 1, first_syllable = first_letter + 26;
    const size_t syllables = strlen(onsets) * strlen(vowels), index = token - first_syllable;
    if (token < FIRST_BYTE)
        snprintf(name, 16, "%s", controls[token]);
    else if (token < FIRST_PIECE)
        snprintf(name, 16, "<0x%02zX>", token - FIRST_BYTE);
    else if (token < first_letter)
        snprintf(name, 16, SPACE_MARK);
    else if (token < first_syllable)
        snprintf(name, 16, "%c", (char)('a' + token - first_letter));
    else
        snprintf(name, 16, "%s%c%c", index < syllables ? "" : SPACE_MARK,
                 onsets[index % syllables / strlen(vowels)], vowels[index % strlen(vowels)]);
}

static void put_vocabulary(struct writer *writer)
{
    put_text(writer, "tokenizer.ggml.model", "llama");
    begin_token_array(writer, "tokenizer.ggml.tokens", GGUF_STRING);
    for (size_t token = 0; token < TOKENS; token++) {
        char name[16];
        name_token(token, name);
        put_string(writer, name);
    }
    begin_token_array(writer, "tokenizer.ggml.scores", GGUF_F32);
    for (size_t token = 0; token < TOKENS; token++)
        put(writer, &(float){-(float)token}, sizeof(float));
    begin_token_array(writer, "tokenizer.ggml.token_type", GGUF_I32);
    put_number(writer, TOKEN_UNKNOWN, 4);
    for (size_t token = 1; token < FIRST_PIECE; token++)
        put_number(writer, token < FIRST_BYTE ? TOKEN_CONTROL : TOKEN_BYTE, 4);
    for (size_t token = FIRST_PIECE; token < TOKENS; token++)
        put_number(writer, TOKEN_NORMAL, 4);
}

static void put_keys(struct writer *writer, const struct plan *plan)
{
    put_text(writer, "general.architecture", "llama");
    put_text(writer, "general.name", "wtrace-engine random mixture of experts");
    put_count(writer, "general.quantization_version", 2);
    put_count(writer, "llama.context_length", CONTEXT);
    put_count(writer, "llama.block_count", plan->shape.layers);
    put_count(writer, "llama.embedding_length", plan->shape.width);
    put_count(writer, "llama.feed_forward_length", plan->shape.ffn);
    put_count(writer, "llama.attention.head_count", plan->shape.heads);
    put_count(writer, "llama.attention.head_count_kv", plan->shape.kv_heads);
    put_count(writer, "llama.rope.dimension_count", HEAD_WIDTH);
    put_count(writer, "llama.expert_count", plan->recipe->experts);
    put_count(writer, "llama.expert_used_count", plan->recipe->used);
    put_key(writer, "llama.attention.layer_norm_rms_epsilon", GGUF_F32);
    put(writer, &(float){1e-5F}, sizeof(float));
    put_vocabulary(writer);
}

static void put_header(struct writer *writer, const struct plan *plan)
{
    struct writer counter = {0};
    put_keys(&counter, plan);
    put(writer, GGUF_MAGIC, 4);
    put_number(writer, 3, 4);
    put_number(writer, plan->n_tensors, 8);
    put_number(writer, counter.keys, 8);
    put_keys(writer, plan);
    size_t offset = 0;
    for (const struct tensor *tensor = plan->tensors; tensor < plan->tensors + plan->n_tensors;
         tensor++) {
        const size_t dimensions = tensor->shape[2] > 1 ? 3 : tensor->shape[1] > 1 ? 2 : 1;
        put_string(writer, tensor->name);
        put_number(writer, dimensions, 4);
        for (size_t i = 0; i < dimensions; i++)
            put_number(writer, tensor->shape[i], 8);
        put_number(writer, tensor->format->type, 4);
        put_number(writer, offset, 8);
        offset += tensor_bytes(tensor);
    }
    pad(writer);
}

/* ---- The weights ---- */

static float row_rms(const struct tensor *tensor, size_t row, struct noise *noise)
{
    const float unit = 1 / sqrtf((float)tensor->shape[0]);
    switch (tensor->filling) {
    case EMBEDDING:
        return 1;
    case RESIDUAL:
        return unit / 2;
    case ROUTER: { /* louder rows win more often, so some experts are popular, as trained ones are
                    */
        const float loudness = 1 + noise_uniform(noise);
        return unit * (0.25F + loudness * loudness * loudness / 2);
    }
    case OUTPUT: /* a logit of 0 loses to the best of 253 random ones: no EOS, and no stray byte */
        return row < FIRST_PIECE ? 0 : unit;
    default:
        return unit;
    }
}

static void put_tensor(struct writer *writer, const struct tensor *tensor, struct noise *noise)
{
    float row[MAX_COLUMNS];
    for (size_t i = 0; i < tensor->shape[0]; i++)
        row[i] = 1;
    for (size_t r = 0; r < tensor->shape[1] * tensor->shape[2] && !ferror(writer->out); r++) {
        if (tensor->filling != ONES)
            noise_row(noise, tensor->format, tensor->shape[0], row_rms(tensor, r, noise),
                      (uint8_t *)row);
        put(writer, row, row_bytes(tensor));
    }
    pad(writer);
}

/* Returns 0 or an errno. */
static int write_and_close(struct writer *writer, const struct plan *plan)
{
    char buffer[CHUNK_BYTES];
    struct noise noise = {plan->recipe->seed};
    setvbuf(writer->out, buffer, _IOFBF, sizeof buffer);
    put_header(writer, plan);
    for (size_t i = 0; i < plan->n_tensors; i++)
        put_tensor(writer, &plan->tensors[i], &noise);
    const int error = ferror(writer->out) ? errno : 0;
    return fclose(writer->out) ? errno : error;
}

bool make_model(const struct recipe *recipe, struct failure *failure)
{
    struct plan plan = {.recipe = recipe};
    if (choose_shape(&plan) < recipe->size_mib << 20)
        return FAIL(failure, "%zu experts cannot fill %zu MiB; raise --experts", recipe->experts,
                    recipe->size_mib);
    struct writer writer = {.out = fopen(recipe->path, "we")};
    if (!writer.out)
        return FAIL(failure, "cannot create %s: %s", recipe->path, strerror(errno));
    const int error = write_and_close(&writer, &plan);
    if (error) {
        struct stat status;
        if (!lstat(recipe->path, &status) && S_ISREG(status.st_mode))
            unlink(recipe->path);
        return FAIL(failure, "cannot write %s: %s", recipe->path, strerror(error));
    }
    fprintf(stderr,
            "wrote %.1f MiB of %s: %zu layers of width %zu, with %zu of %zu experts of %zu\n",
            (double)writer.bytes / (1 << 20), recipe->format->name, plan.shape.layers,
            plan.shape.width, recipe->used, recipe->experts, plan.shape.ffn);
    return true;
}
