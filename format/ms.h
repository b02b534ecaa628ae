/* A record's time: the double nearest to nanoseconds / 1e6, with nanoseconds, read as signed,
 * clamped to [0, 2^53). BPF has no floating point, so there it is made from integers. */
#ifndef WT_FORMAT_MS_H
#define WT_FORMAT_MS_H

#include <stdint.h>

static inline uint64_t wt_clamp_ns(uint64_t ns)
{
    const uint64_t most = (1ULL << 53) - 1;
    if ((int64_t)ns < 0)
        return 0;
    return ns > most ? most : ns;
}

/* Shifts *value left by `step` if its top `step` bits are clear. It has no branch, which would
 * be mispredicted and would multiply the paths that the BPF verifier walks. */
static inline uint64_t wt_normalise_step(uint64_t *value, uint64_t step)
{
    uint64_t top = *value >> (64 - step);
    __asm__("" : "+r"(top)); /* or the compiler makes a comparison of the next line */
    uint64_t shift = ((top - 1) >> 63) * step;
    *value <<= shift;
    return shift;
}

/* The IEEE 754 bits of the time. 1e6 = 15625 * 2^6, so only the division by 15625 rounds, and
 * since that is odd the quotient is never halfway between two doubles. */
static inline uint64_t wt_ms_bits(uint64_t ns)
{
    uint64_t value = wt_clamp_ns(ns), shift = 0;
    if (!value)
        return 0;
    shift += wt_normalise_step(&value, 32);
    shift += wt_normalise_step(&value, 16);
    shift += wt_normalise_step(&value, 8);
    shift += wt_normalise_step(&value, 4);
    shift += wt_normalise_step(&value, 2);
    shift += wt_normalise_step(&value, 1);

    uint64_t whole = value / 15625; /* 50 or 51 bits */
    uint64_t rest = value - whole * 15625;
    uint64_t more = 3 - (whole >> 50); /* bits missing from 53 */
    uint64_t mantissa = (whole << more) + ((rest << more) + 15625 / 2) / 15625;
    /* The mantissa's leading bit adds 1 to the exponent field, or 2 if rounding carried. */
    return ((1022 + 52 - 6 - shift - more) << 52) + mantissa;
}

#ifdef __bpf__
typedef uint64_t wt_ms;

/* Global, so that the verifier checks it once and not at each of its 13 calls. */
__attribute__((noinline, weak)) wt_ms wt_ms_from_ns(uint64_t ns)
{
    return wt_ms_bits(ns);
}
#else
typedef double wt_ms;

static inline wt_ms wt_ms_from_ns(uint64_t ns)
{
    return (double)wt_clamp_ns(ns) / 1e6;
}
#endif

#endif
