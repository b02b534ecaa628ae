/* `ints` and `floats`: vectors of 8 for the CPU, which the compiler maps to whatever registers the
 * target has, and plain scalars for a GPU's thread. Code that uses them reads the same for both. */
#ifndef ENGINE_LANES_H
#define ENGINE_LANES_H

#include <stdint.h>

#ifdef GPU
#define LANES_INLINE static __device__ inline
typedef int32_t ints;
typedef float floats;
#define EACH_LANE(values) ((ints)(values)[0])
#define LANE_BITS 1
#define TO_FLOATS(numbers) ((float)(numbers))
#define IS_NEGATIVE(numbers) (-((numbers) < 0))
#else
#define LANES_INLINE static inline __attribute__((always_inline))
typedef int32_t ints __attribute__((vector_size(32)));
typedef float floats __attribute__((vector_size(32), aligned(4), may_alias));
/* Compilers turn this into one widening load. */
#define EACH_LANE(v) ((ints){(v)[0], (v)[1], (v)[2], (v)[3], (v)[4], (v)[5], (v)[6], (v)[7]})
#define LANE_BITS ((ints){1, 2, 4, 8, 16, 32, 64, 128})
#define TO_FLOATS(numbers) __builtin_convertvector(numbers, floats)
#define IS_NEGATIVE(numbers) ((numbers) < 0)
#endif

#define LANES (sizeof(floats) / sizeof(float))

union lane_bits {
    ints bits;
    floats values;
};

#endif
