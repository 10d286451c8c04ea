/* Lane arithmetic in plain C: the definition that the other instruction sets match bit for bit. */
#include "kernels.h"

#define KERNEL static inline
#define EACH_LANE for (int i = 0; i < LANES; i++)

typedef struct { int32_t at[LANES]; } lanes;
typedef struct { int64_t at[LANES]; } wide_lanes;

KERNEL lanes splat(int32_t value) { lanes r; EACH_LANE r.at[i] = value; return r; }
KERNEL lanes load(const int32_t *from) { lanes r; EACH_LANE r.at[i] = from[i]; return r; }
KERNEL void store(int32_t *to, lanes a) { EACH_LANE to[i] = a.at[i]; }
KERNEL lanes add(lanes a, lanes b) { EACH_LANE a.at[i] += b.at[i]; return a; }
KERNEL lanes sub(lanes a, lanes b) { EACH_LANE a.at[i] -= b.at[i]; return a; }
KERNEL lanes shift_down(lanes a, lanes bits) { EACH_LANE a.at[i] >>= bits.at[i]; return a; }

/* Gathers the bits of b's magnitude into a. */
KERNEL lanes or_magnitude(lanes a, lanes b) {
    EACH_LANE a.at[i] |= b.at[i] < 0 ? -b.at[i] : b.at[i];
    return a;
}

/* Rounds down. The factor is never -1, so nothing saturates. */
KERNEL lanes scale(lanes a, int32_t factor_q31) {
    EACH_LANE a.at[i] = (int32_t)(((int64_t)a.at[i] * factor_q31) >> 31);
    return a;
}

KERNEL wide_lanes wide_zero(void) { return (wide_lanes){{0}}; }
KERNEL void wide_store(int64_t *to, wide_lanes a) { EACH_LANE to[i] = a.at[i]; }

KERNEL wide_lanes add_product(wide_lanes sum, lanes a, lanes b) {
    EACH_LANE sum.at[i] += (int64_t)a.at[i] * b.at[i];
    return sum;
}

KERNEL int32_t dot(const int16_t *a, const int16_t *b, int32_t count) {
    int32_t sum = 0;
    for (int32_t i = 0; i < count; i++) sum += a[i] * b[i];
    return sum;
}

KERNEL void distances(const int16_t *frame_q8, const gaussian_pairs *gaussians, int32_t pairs, int32_t blocks,
                      int32_t *distances_q10) {
    for (int32_t block = 0; block < blocks; block++) {
        lanes sums_q10 = splat(0);
        for (int32_t pair = 0; pair < pairs; pair++, gaussians++) {
            for (int i = 0; i < 2 * LANES; i++) {
                const int32_t gap_q8 = frame_q8[2 * pair + i % 2] - gaussians->means_q8[i];
                const int32_t deviations_q5 = (gap_q8 * gaussians->precisions_q12[i] + (1 << 14)) >> 15;
                sums_q10.at[i / 2] += deviations_q5 * deviations_q5;
            }
        }
        store(distances_q10 + block * LANES, sums_q10);
    }
}

#include "mel_power.h"

const myna_kernels myna_kernels_plain = {mel_power, dot, distances};
