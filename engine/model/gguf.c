#include "engine/model/gguf.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "values are used as they are stored");

#define MAX_KEYS 4096
#define MAX_TENSORS 16384
#define MAX_ARRAY ((size_t)1 << 22)
#define MAX_HEADER ((size_t)256 << 20)

static const size_t value_bytes[GGUF_TYPES] = {
    [GGUF_U8] = 1,  [GGUF_I8] = 1,   [GGUF_U16] = 2, [GGUF_I16] = 2, [GGUF_U32] = 4, [GGUF_I32] = 4,
    [GGUF_F32] = 4, [GGUF_BOOL] = 1, [GGUF_U64] = 8, [GGUF_I64] = 8, [GGUF_F64] = 8};

struct parser {
    const uint8_t *bytes;
    size_t size, at;
    struct failure *failure;
};

int span_compare(struct span a, struct span b)
{
    int order = memcmp(a.at, b.at, a.size < b.size ? a.size : b.size);
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

bool span_is(struct span span, const char *text)
{
    return !span_compare(span, (struct span){text, strlen(text)});
}

/* Keys and tensors both begin with their name. */
static int by_name(const void *a, const void *b)
{
    return span_compare(*(const struct span *)a, *(const struct span *)b);
}

static int by_offset(const void *a, const void *b)
{
    const struct gguf_tensor *left = a, *right = b;
    return (left->offset > right->offset) - (left->offset < right->offset);
}

static bool skip(struct parser *parser, uint64_t size)
{
    if (size > parser->size - parser->at)
        return FAIL(parser->failure, "it is truncated: the header runs past its %zu bytes",
                    parser->size);
    if (size > MAX_HEADER - parser->at)
        return FAIL(parser->failure, "its header is over the limit of %zu MiB", MAX_HEADER >> 20);
    parser->at += size;
    return true;
}

static bool number(struct parser *parser, size_t size, uint64_t *value)
{
    *value = 0;
    if (!skip(parser, size))
        return false;
    memcpy(value, parser->bytes + parser->at - size, size);
    return true;
}

static bool string(struct parser *parser, struct span *span)
{
    uint64_t size;
    if (!number(parser, 8, &size) || !skip(parser, size))
        return false;
    *span = (struct span){(const char *)parser->bytes + parser->at - size, size};
    return true;
}

static bool parse_key(struct parser *parser, struct gguf_key *key)
{
    uint64_t type, count = 1;
    if (!string(parser, &key->name) || !number(parser, 4, &type))
        return false;
    key->is_array = type == GGUF_ARRAY;
    if (key->is_array && (!number(parser, 4, &type) || !number(parser, 8, &count)))
        return false;
    if (type >= GGUF_TYPES || type == GGUF_ARRAY)
        return FAIL(parser->failure, "key %.*s has the unsupported value type %" PRIu64,
                    SPAN_ARGS(key->name), type);
    if (count > MAX_ARRAY)
        return FAIL(parser->failure, "key %.*s has %" PRIu64 " values; the limit is %zu",
                    SPAN_ARGS(key->name), count, MAX_ARRAY);
    key->type = (enum gguf_type)type;
    key->count = count;
    key->values = parser->bytes + parser->at;
    for (size_t i = 0; type == GGUF_STRING && i < count; i++)
        if (!string(parser, &(struct span){0}))
            return false;
    return skip(parser, count * value_bytes[type]);
}

static bool measure_tensor(struct gguf_tensor *tensor, struct failure *failure)
{
    const struct weight_format *format = tensor->format;
    if (tensor->shape[0] % format->block_weights)
        return FAIL(failure, "the rows of tensor %.*s are not whole %s blocks",
                    SPAN_ARGS(tensor->name), format->name);
    tensor->bytes = format->block_bytes;
    for (size_t i = 0; i < GGUF_DIMENSIONS; i++) {
        uint64_t factor = i ? tensor->shape[i] : tensor->shape[0] / format->block_weights;
        if (!factor || __builtin_mul_overflow(tensor->bytes, factor, &tensor->bytes))
            return FAIL(failure, "tensor %.*s has an impossible shape", SPAN_ARGS(tensor->name));
    }
    return true;
}

static bool parse_tensor(struct parser *parser, struct gguf_tensor *tensor)
{
    uint64_t dimensions, type;
    if (!string(parser, &tensor->name) || !number(parser, 4, &dimensions))
        return false;
    if (dimensions > GGUF_DIMENSIONS)
        return FAIL(parser->failure, "tensor %.*s has %" PRIu64 " dimensions; the limit is %d",
                    SPAN_ARGS(tensor->name), dimensions, GGUF_DIMENSIONS);
    for (size_t i = 0; i < GGUF_DIMENSIONS; i++) {
        tensor->shape[i] = 1;
        if (i < dimensions && !number(parser, 8, &tensor->shape[i]))
            return false;
    }
    if (!number(parser, 4, &type) || !number(parser, 8, &tensor->offset))
        return false;
    tensor->format = weight_format_of((uint32_t)type);
    if (!tensor->format)
        return FAIL(parser->failure,
                    "tensor %.*s has the unsupported type %" PRIu64 "; supported:" WEIGHT_NAMES,
                    SPAN_ARGS(tensor->name), type);
    return measure_tensor(tensor, parser->failure);
}

static bool parse_counts(struct parser *parser, struct gguf *gguf)
{
    uint64_t version, tensors, keys;
    if (parser->size < 4 || memcmp(parser->bytes, GGUF_MAGIC, 4) != 0)
        return FAIL(parser->failure, "it is not a GGUF file");
    if (!skip(parser, 4) || !number(parser, 4, &version))
        return false;
    if (version != 2 && version != 3)
        return FAIL(parser->failure,
                    "GGUF version %" PRIu64 " is not supported, only little-endian "
                    "2 and 3",
                    version);
    if (!number(parser, 8, &tensors) || !number(parser, 8, &keys))
        return false;
    if (tensors > MAX_TENSORS || keys > MAX_KEYS)
        return FAIL(parser->failure,
                    "it has %" PRIu64 " tensors and %" PRIu64 " keys; the limits are %d and %d",
                    tensors, keys, MAX_TENSORS, MAX_KEYS);
    gguf->n_tensors = tensors;
    gguf->n_keys = keys;
    return true;
}

static bool sort_by_name(void *items, size_t count, size_t size, struct failure *failure)
{
    qsort(items, count, size, by_name);
    for (size_t i = 1; i < count; i++) {
        const struct span *name = (const void *)((char *)items + i * size);
        if (!by_name((const char *)name - size, name))
            return FAIL(failure, "the name %.*s occurs twice", SPAN_ARGS(*name));
    }
    return true;
}

/* Tensors may not overlap, so that a small file cannot ask for much memory. */
static bool place_tensors(const struct parser *parser, struct gguf *gguf)
{
    size_t alignment = GGUF_ALIGNMENT;
    if (!gguf_count(gguf, "general.alignment", 8, 1 << 20, &alignment, parser->failure))
        return false;
    if (alignment % 8)
        return FAIL(parser->failure, "general.alignment is %zu, not a multiple of 8", alignment);
    const size_t start = (parser->at + alignment - 1) / alignment * alignment;
    const size_t room = parser->size > start ? parser->size - start : 0;
    uint64_t end = 0;
    qsort(gguf->tensors, gguf->n_tensors, sizeof *gguf->tensors, by_offset);
    for (size_t i = 0; i < gguf->n_tensors; i++) {
        struct gguf_tensor *tensor = &gguf->tensors[i];
        if (tensor->offset % alignment || tensor->offset < end)
            return FAIL(parser->failure, "tensor %.*s %s", SPAN_ARGS(tensor->name),
                        tensor->offset < end ? "overlaps another" : "is not aligned");
        if (tensor->offset > room || tensor->bytes > room - tensor->offset)
            return FAIL(parser->failure, "it is truncated: tensor %.*s runs past its %zu bytes",
                        SPAN_ARGS(tensor->name), parser->size);
        end = tensor->offset + tensor->bytes;
        tensor->offset += start;
    }
    return true;
}

bool gguf_parse(struct gguf *gguf, const uint8_t *bytes, size_t size, struct failure *failure)
{
    struct parser parser = {.bytes = bytes, .size = size, .failure = failure};
    *gguf = (struct gguf){0};
    if (!parse_counts(&parser, gguf))
        return false;
    gguf->keys = arena_alloc(&gguf->arena, gguf->n_keys, sizeof *gguf->keys);
    gguf->tensors = arena_alloc(&gguf->arena, gguf->n_tensors, sizeof *gguf->tensors);
    if (!arena_check(&gguf->arena, "the header", failure))
        return false;
    for (size_t i = 0; i < gguf->n_keys; i++)
        if (!parse_key(&parser, &gguf->keys[i]))
            return false;
    for (size_t i = 0; i < gguf->n_tensors; i++)
        if (!parse_tensor(&parser, &gguf->tensors[i]))
            return false;
    return sort_by_name(gguf->keys, gguf->n_keys, sizeof *gguf->keys, failure) &&
           place_tensors(&parser, gguf) &&
           sort_by_name(gguf->tensors, gguf->n_tensors, sizeof *gguf->tensors, failure);
}

void gguf_free(struct gguf *gguf)
{
    arena_free(&gguf->arena);
}

const struct gguf_key *gguf_key(const struct gguf *gguf, const char *name)
{
    const struct span wanted = {name, strlen(name)};
    return bsearch(&wanted, gguf->keys, gguf->n_keys, sizeof *gguf->keys, by_name);
}

struct gguf_tensor *gguf_tensor(const struct gguf *gguf, const char *name)
{
    const struct span wanted = {name, strlen(name)};
    return bsearch(&wanted, gguf->tensors, gguf->n_tensors, sizeof *gguf->tensors, by_name);
}

bool gguf_count(const struct gguf *gguf, const char *name, size_t least, size_t most, size_t *value,
                struct failure *failure)
{
    const struct gguf_key *key = gguf_key(gguf, name);
    if (!key)
        return (*value >= least && *value <= most) || FAIL(failure, "key %s is missing", name);
    if (key->is_array || key->type == GGUF_STRING || key->type == GGUF_F32 || key->type == GGUF_F64)
        return FAIL(failure, "key %s is not an integer", name);
    const size_t size = value_bytes[key->type];
    const bool is_signed = key->type == GGUF_I8 || key->type == GGUF_I16 || key->type == GGUF_I32 ||
                           key->type == GGUF_I64;
    if (is_signed && key->values[size - 1] & 0x80)
        return FAIL(failure, "key %s is negative", name);
    uint64_t stored = 0;
    memcpy(&stored, key->values, size);
    if (stored < least || stored > most)
        return FAIL(failure, "key %s is %" PRIu64 "; the limits are %zu to %zu", name, stored,
                    least, most);
    *value = stored;
    return true;
}

bool gguf_positive(const struct gguf *gguf, const char *name, float *value, struct failure *failure)
{
    const struct gguf_key *key = gguf_key(gguf, name);
    if (key && (key->is_array || key->type != GGUF_F32))
        return FAIL(failure, "key %s is not a float", name);
    if (key)
        memcpy(value, key->values, sizeof *value);
    if (!isfinite(*value) || *value <= 0)
        return FAIL(failure, "key %s is %s", name, key ? "not a positive number" : "missing");
    return true;
}

bool gguf_expect(const struct gguf *gguf, const char *name, const char *only,
                 struct failure *failure)
{
    const struct gguf_key *key = gguf_key(gguf, name);
    if (!key || key->is_array || key->type != GGUF_STRING)
        return FAIL(failure, "key %s is %s", name, key ? "not a string" : "missing");
    const uint8_t *values = key->values;
    const struct span value = gguf_next_string(&values);
    if (!span_is(value, only))
        return FAIL(failure, "%s is \"%.*s\"; only \"%s\" is supported", name, SPAN_ARGS(value),
                    only);
    return true;
}

const struct gguf_key *gguf_array(const struct gguf *gguf, const char *name, enum gguf_type type,
                                  struct failure *failure)
{
    const struct gguf_key *key = gguf_key(gguf, name);
    if (key && key->is_array && key->type == type)
        return key;
    failure_set(failure, "key %s is %s", name, key ? "not an array of the right type" : "missing");
    return NULL;
}

struct span gguf_next_string(const uint8_t **values)
{
    uint64_t size;
    memcpy(&size, *values, sizeof size);
    const struct span span = {(const char *)*values + sizeof size, size};
    *values += sizeof size + size;
    return span;
}
