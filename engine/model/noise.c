#include "engine/model/noise.h"

#include <math.h>
#include <string.h>

/* Any bytes are valid codes, so a block is random bytes with its one or two halves set. */
static const struct {
    size_t scale_at;
    float rms;  /* of the weights when the scale is 1 */
    float base; /* the half after the scale, as a multiple of it, that centres the weights */
} recipes[] = {[WEIGHT_Q4_0] = {0, 4.64F, 0},      [WEIGHT_Q5_0] = {0, 9.25F, 0},
               [WEIGHT_Q5_1] = {0, 9.23F, -15.5F}, [WEIGHT_Q8_0] = {0, 73.9F, 0},
               [WEIGHT_Q4_K] = {0, 258, 7.5F},     [WEIGHT_Q5_K] = {0, 527, 15.5F},
               [WEIGHT_Q6_K] = {208, 1366, 0}};

/* SplitMix64, by Steele, Lea and Flood. */
uint64_t noise_next(struct noise *noise)
{
    uint64_t bits = noise->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

float noise_uniform(struct noise *noise)
{
    return (float)(int32_t)(noise_next(noise) >> 40) * 0x1p-23F - 1;
}

/* Rounds toward zero; the value is well within a half's range. */
static uint16_t to_half(float value)
{
    const float size = fabsf(value);
    uint32_t bits;
    memcpy(&bits, &size, sizeof bits);
    bits = size < 0x1p-14F ? (uint32_t)(size * 0x1p24F) : (bits >> 13) - (112U << 10);
    return (uint16_t)(value < 0 ? bits | 0x8000 : bits);
}

static void plain_row(struct noise *noise, enum weight_type type, size_t columns, float rms,
                      uint8_t *row)
{
    for (size_t i = 0; i < columns; i++) {
        const float weight = noise_uniform(noise) * rms * sqrtf(3);
        if (type == WEIGHT_F32)
            memcpy(row + i * F32_BYTES, &weight, F32_BYTES);
        else
            memcpy(row + i * F16_BYTES, &(uint16_t){to_half(weight)}, F16_BYTES);
    }
}

static void random_bytes(struct noise *noise, uint8_t *bytes, size_t size)
{
    struct noise local = *noise; /* stays in a register */
    for (; size >= 8; bytes += 8, size -= 8)
        memcpy(bytes, &(uint64_t){noise_next(&local)}, 8);
    memcpy(bytes, &(uint64_t){noise_next(&local)}, size);
    *noise = local;
}

void noise_row(struct noise *noise, const struct weight_format *format, size_t columns, float rms,
               uint8_t *row)
{
    if (format->block_weights == 1) {
        plain_row(noise, format->type, columns, rms, row);
        return;
    }
    const size_t size = columns / format->block_weights * format->block_bytes;
    const float scale = rms / recipes[format->type].rms, base = recipes[format->type].base;
    const uint16_t halves[2] = {to_half(scale), to_half(scale * base)};
    random_bytes(noise, row, size);
    for (size_t at = recipes[format->type].scale_at; at < size; at += format->block_bytes) {
        /* A random sign for each block cancels the codes' lean to one side. */
        const uint16_t sign = (uint16_t)((row[at] & 1) << 15);
        memcpy(row + at, &(uint16_t){halves[0] ^ sign}, F16_BYTES);
        if (base != 0)
            memcpy(row + at + F16_BYTES, &(uint16_t){halves[1] ^ sign}, F16_BYTES);
    }
}
