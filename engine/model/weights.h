/* GGUF's weight types, and a matrix of them. Also compiled for the GPUs. */
#ifndef ENGINE_WEIGHTS_H
#define ENGINE_WEIGHTS_H

#include <stddef.h>
#include <stdint.h>

/* Name, GGUF's number, weights in a block, bytes in a block. */
#define WEIGHT_TYPES(X)   \
    X(F32, 0, 1, 4)       \
    X(F16, 1, 1, 2)       \
    X(Q4_0, 2, 32, 18)    \
    X(Q5_0, 6, 32, 22)    \
    X(Q5_1, 7, 32, 24)    \
    X(Q8_0, 8, 32, 34)    \
    X(Q4_K, 12, 256, 144) \
    X(Q5_K, 13, 256, 176) \
    X(Q6_K, 14, 256, 210)

#define WEIGHT_ENUM(NAME, number, ...) WEIGHT_##NAME = number,
#define WEIGHT_BYTES_ENUM(NAME, number, weights, bytes) NAME##_BYTES = bytes,
#define WEIGHT_NAME(NAME, ...) " " #NAME
#define WEIGHT_NAMES WEIGHT_TYPES(WEIGHT_NAME) /* each after a space */

enum weight_type {
    WEIGHT_TYPES(WEIGHT_ENUM)
};

enum {
    WEIGHT_TYPES(WEIGHT_BYTES_ENUM)
};

struct weight_format {
    const char *name;
    enum weight_type type;
    size_t block_weights, block_bytes;
};

/* Both give NULL for a type that is not supported. */
const struct weight_format *weight_format_of(uint32_t number);
const struct weight_format *weight_format_named(const char *name);

#define MAX_COLUMNS 32768

/* A view: it owns nothing. */
struct matrix {
    enum weight_type type;
    size_t rows, columns, row_bytes;
    const uint8_t *data; /* NULL if it is not in host memory */
    uint64_t offset;     /* in the model file, or in a GPU's memory */
};

static inline size_t matrix_bytes(const struct matrix *matrix)
{
    return matrix->rows * matrix->row_bytes;
}

/* Up to `rows` rows from row `first` on. */
static inline struct matrix matrix_slice(const struct matrix *matrix, size_t first, size_t rows)
{
    struct matrix slice = *matrix;
    slice.rows = rows < matrix->rows - first ? rows : matrix->rows - first;
    slice.offset += first * matrix->row_bytes;
    if (slice.data)
        slice.data += first * matrix->row_bytes;
    return slice;
}

/* An expert computes down(silu(gate x) * up x). */
enum expert_part {
    GATE,
    UP,
    DOWN,
    PARTS
};

struct expert {
    struct matrix part[PARTS];
};

#endif
