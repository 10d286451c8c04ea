/* Fixed-point helpers shared by the stages. */
#ifndef MYNA_FIXED_H
#define MYNA_FIXED_H
#include <math.h>
#include <stdint.h>

#define PI 3.14159265358979323846

static inline int32_t min32(int32_t a, int32_t b) { return a < b ? a : b; }
static inline int32_t max32(int32_t a, int32_t b) { return a > b ? a : b; }
static inline int16_t saturate16(int32_t value) { return (int16_t)max32(INT16_MIN, min32(INT16_MAX, value)); }
static inline int32_t round_shift(int32_t value, int bits) { return (value + (1 << (bits - 1))) >> bits; }
static inline int32_t clamp32(int32_t value, int32_t lowest, int32_t highest) {
    return max32(lowest, min32(highest, value));
}

enum { MANTISSA_BITS = 10 };

typedef struct {
    int16_t mantissa_q8[1 << MANTISSA_BITS];
} log2_table;

static inline void fill_log2_table(log2_table *table) {
    for (int i = 0; i < 1 << MANTISSA_BITS; i++) {
        table->mantissa_q8[i] = (int16_t)lround(256 * log2(1 + (i + 0.5) / (1 << MANTISSA_BITS)));
    }
}

/* value is not negative; 0 counts as 1. */
static inline int32_t log2_q8(const log2_table *table, int64_t value) {
    const uint64_t bits = (uint64_t)value | 1;
    const int zeros = __builtin_clzll(bits);
    return (63 - zeros) * 256 + table->mantissa_q8[bits << zeros << 1 >> (64 - MANTISSA_BITS)];
}

#endif
