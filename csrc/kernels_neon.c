/* Lane arithmetic in NEON; kernels_plain.c defines each operation. */
#include "kernels.h"

#ifdef MYNA_HAS_NEON
#include <arm_neon.h>

#define KERNEL static inline

typedef struct {
    int32x4_t low, high;
} lanes;
typedef struct {
    int64x2_t a, b, c, d;
} wide_lanes;

KERNEL lanes splat(int32_t value) { return (lanes){vdupq_n_s32(value), vdupq_n_s32(value)}; }
KERNEL lanes load(const int32_t *from) { return (lanes){vld1q_s32(from), vld1q_s32(from + 4)}; }
KERNEL void store(int32_t *to, lanes a) { vst1q_s32(to, a.low), vst1q_s32(to + 4, a.high); }
KERNEL lanes add(lanes a, lanes b) { return (lanes){vaddq_s32(a.low, b.low), vaddq_s32(a.high, b.high)}; }
KERNEL lanes sub(lanes a, lanes b) { return (lanes){vsubq_s32(a.low, b.low), vsubq_s32(a.high, b.high)}; }

KERNEL lanes shift_down(lanes a, lanes bits) {
    return (lanes){vshlq_s32(a.low, vnegq_s32(bits.low)), vshlq_s32(a.high, vnegq_s32(bits.high))};
}

KERNEL lanes or_magnitude(lanes a, lanes b) {
    return (lanes){vorrq_s32(a.low, vabsq_s32(b.low)), vorrq_s32(a.high, vabsq_s32(b.high))};
}

KERNEL lanes scale(lanes a, int32_t factor_q31) {
    return (lanes){vqdmulhq_n_s32(a.low, factor_q31), vqdmulhq_n_s32(a.high, factor_q31)};
}

KERNEL wide_lanes wide_zero(void) {
    int64x2_t zero = vdupq_n_s64(0);
    return (wide_lanes){zero, zero, zero, zero};
}

KERNEL void wide_store(int64_t *to, wide_lanes sum) {
    vst1q_s64(to, sum.a), vst1q_s64(to + 2, sum.b), vst1q_s64(to + 4, sum.c), vst1q_s64(to + 6, sum.d);
}

KERNEL wide_lanes add_product(wide_lanes sum, lanes a, lanes b) {
    return (wide_lanes){vmlal_s32(sum.a, vget_low_s32(a.low), vget_low_s32(b.low)),
                        vmlal_s32(sum.b, vget_high_s32(a.low), vget_high_s32(b.low)),
                        vmlal_s32(sum.c, vget_low_s32(a.high), vget_low_s32(b.high)),
                        vmlal_s32(sum.d, vget_high_s32(a.high), vget_high_s32(b.high))};
}

KERNEL int32_t dot(const int16_t *a, const int16_t *b, int32_t count) {
    lanes sums = splat(0);
    for (int32_t i = 0; i < count; i += 8) {
        int16x8_t first = vld1q_s16(a + i), second = vld1q_s16(b + i);
        sums.low = vmlal_s16(sums.low, vget_low_s16(first), vget_low_s16(second));
        sums.high = vmlal_s16(sums.high, vget_high_s16(first), vget_high_s16(second));
    }
    return vaddvq_s32(vaddq_s32(sums.low, sums.high));
}

KERNEL void distances(const int16_t *frame_q8, const gaussian_pairs *gaussians, int32_t pairs, int32_t blocks,
                      int32_t *distances_q10) {
    for (int32_t block = 0; block < blocks; block++) {
        lanes sums_q10 = splat(0);
        for (int32_t pair = 0; pair < pairs; pair++, gaussians++) {
            const int16x8x2_t means_q8 = vld2q_s16(gaussians->means_q8);
            const int16x8x2_t precisions_q12 = vld2q_s16(gaussians->precisions_q12);
            for (int d = 0; d < 2; d++) {
                const int16x8_t gaps_q8 = vsubq_s16(vld1q_dup_s16(frame_q8 + 2 * pair + d), means_q8.val[d]);
                const int16x8_t deviations_q5 = vqrdmulhq_s16(gaps_q8, precisions_q12.val[d]);
                sums_q10.low = vmlal_s16(sums_q10.low, vget_low_s16(deviations_q5), vget_low_s16(deviations_q5));
                sums_q10.high = vmlal_s16(sums_q10.high, vget_high_s16(deviations_q5), vget_high_s16(deviations_q5));
            }
        }
        store(distances_q10 + block * LANES, sums_q10);
    }
}

#include "mel_power.h"

const myna_kernels myna_kernels_neon = {mel_power, dot, distances};
#endif
