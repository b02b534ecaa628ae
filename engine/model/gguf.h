/* The GGUF container: its keys and its table of tensors, checked against the file's size.
 * What it gives out points into the bytes that were parsed. */
#ifndef ENGINE_GGUF_H
#define ENGINE_GGUF_H

#include "engine/base/arena.h"
#include "engine/model/weights.h"

#define GGUF_MAGIC "GGUF"
#define GGUF_ALIGNMENT 32 /* unless general.alignment says otherwise */
#define GGUF_DIMENSIONS 4

enum gguf_type {
    GGUF_U8,
    GGUF_I8,
    GGUF_U16,
    GGUF_I16,
    GGUF_U32,
    GGUF_I32,
    GGUF_F32,
    GGUF_BOOL,
    GGUF_STRING,
    GGUF_ARRAY,
    GGUF_U64,
    GGUF_I64,
    GGUF_F64,
    GGUF_TYPES
};

struct span {
    const char *at;
    size_t size;
};

/* The arguments for "%.*s", cut to a length that suits a message. */
#define SPAN_ARGS(span) (int)((span).size < 80 ? (span).size : 80), (span).at

int span_compare(struct span a, struct span b);
bool span_is(struct span span, const char *text);

struct gguf_key {
    struct span name;
    enum gguf_type type; /* of the elements, if it is an array */
    bool is_array;
    size_t count;
    const uint8_t *values;
};

struct gguf_tensor {
    struct span name;
    const struct weight_format *format;
    uint64_t shape[GGUF_DIMENSIONS]; /* innermost first */
    uint64_t offset, bytes;          /* from the start of the file */
    bool used;
};

struct gguf {
    struct arena arena;
    struct gguf_key *keys;
    struct gguf_tensor *tensors;
    size_t n_keys, n_tensors;
};

/* Call gguf_free() whether this fails or not. */
bool gguf_parse(struct gguf *gguf, const uint8_t *bytes, size_t size, struct failure *failure);
void gguf_free(struct gguf *gguf);

/* Both give NULL if there is none. */
const struct gguf_key *gguf_key(const struct gguf *gguf, const char *name);
struct gguf_tensor *gguf_tensor(const struct gguf *gguf, const char *name);

/* These leave *value as it is if the key is missing, and then check it like any other. So a key
 * is optional if the caller's default is in range. */
bool gguf_count(const struct gguf *gguf, const char *name, size_t least, size_t most, size_t *value,
                struct failure *failure);
bool gguf_positive(const struct gguf *gguf, const char *name, float *value,
                   struct failure *failure);

/* Checks that the key is the string `only`. */
bool gguf_expect(const struct gguf *gguf, const char *name, const char *only,
                 struct failure *failure);
const struct gguf_key *gguf_array(const struct gguf *gguf, const char *name, enum gguf_type type,
                                  struct failure *failure);

/* Steps through the values of a key of strings. */
struct span gguf_next_string(const uint8_t **values);

#endif
