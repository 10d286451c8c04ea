/* Fixed-point helpers shared by the stages. */
#ifndef MYNA_FIXED_H
#define MYNA_FIXED_H
#include <stdint.h>

#define PI 3.14159265358979323846

static inline int32_t min32(int32_t a, int32_t b) { return a < b ? a : b; }
static inline int32_t max32(int32_t a, int32_t b) { return a > b ? a : b; }
static inline int16_t saturate16(int32_t value) { return (int16_t)max32(INT16_MIN, min32(INT16_MAX, value)); }
static inline int32_t round_shift(int32_t value, int bits) { return (value + (1 << (bits - 1))) >> bits; }

#endif
