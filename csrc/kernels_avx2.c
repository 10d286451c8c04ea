/* Lane arithmetic in AVX2; kernels_plain.c defines each operation. */
#include "kernels.h"

#ifdef MYNA_HAS_AVX2
#include <immintrin.h>

#define KERNEL static inline __attribute__((target("avx2")))

typedef __m256i lanes;
typedef struct {
    __m256i even, odd;
} wide_lanes;

KERNEL lanes splat(int32_t value) { return _mm256_set1_epi32(value); }
KERNEL lanes load(const int32_t *from) { return _mm256_loadu_si256((const __m256i *)from); }
KERNEL void store(int32_t *to, lanes a) { _mm256_storeu_si256((__m256i *)to, a); }
KERNEL lanes add(lanes a, lanes b) { return _mm256_add_epi32(a, b); }
KERNEL lanes sub(lanes a, lanes b) { return _mm256_sub_epi32(a, b); }
KERNEL lanes shift_down(lanes a, lanes bits) { return _mm256_srav_epi32(a, bits); }
KERNEL lanes or_magnitude(lanes a, lanes b) { return _mm256_or_si256(a, _mm256_abs_epi32(b)); }
KERNEL lanes odd_lanes(lanes a) { return _mm256_shuffle_epi32(a, 0xF5); }

KERNEL lanes scale(lanes a, int32_t factor_q31) {
    lanes even = _mm256_mul_epi32(a, splat(factor_q31));
    lanes odd = _mm256_mul_epi32(odd_lanes(a), splat(factor_q31));
    return _mm256_blend_epi32(_mm256_srli_epi64(even, 31), _mm256_add_epi64(odd, odd), 0xAA);
}

KERNEL wide_lanes wide_zero(void) { return (wide_lanes){splat(0), splat(0)}; }

KERNEL void wide_store(int64_t *to, wide_lanes a) {
    __m256i low = _mm256_unpacklo_epi64(a.even, a.odd), high = _mm256_unpackhi_epi64(a.even, a.odd);
    _mm256_storeu_si256((__m256i *)to, _mm256_permute2x128_si256(low, high, 0x20));
    _mm256_storeu_si256((__m256i *)(to + 4), _mm256_permute2x128_si256(low, high, 0x31));
}

KERNEL wide_lanes add_product(wide_lanes sum, lanes a, lanes b) {
    return (wide_lanes){_mm256_add_epi64(sum.even, _mm256_mul_epi32(a, b)),
                        _mm256_add_epi64(sum.odd, _mm256_mul_epi32(odd_lanes(a), odd_lanes(b)))};
}

KERNEL int32_t dot(const int16_t *a, const int16_t *b, int32_t count) {
    lanes sums = splat(0);
    for (int32_t i = 0; i < count; i += DOT_BLOCK) {
        __m256i first = _mm256_loadu_si256((const __m256i *)(a + i)),
                second = _mm256_loadu_si256((const __m256i *)(b + i));
        sums = add(sums, _mm256_madd_epi16(first, second));
    }
    __m128i sum = _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1));
    sum = _mm_add_epi32(sum, _mm_shuffle_epi32(sum, 0x4E));
    return _mm_cvtsi128_si32(_mm_add_epi32(sum, _mm_shuffle_epi32(sum, 0xB1)));
}

KERNEL void distances(const int16_t *frame_q8, const gaussian_pairs *gaussians, int32_t pairs, int32_t blocks,
                      int32_t *distances_q10) {
    for (int32_t block = 0; block < blocks; block++) {
        lanes sums_q10 = splat(0);
        for (int32_t pair = 0; pair < pairs; pair++, gaussians++) {
            const __m256i values_q8 = _mm256_broadcastd_epi32(_mm_loadu_si32(frame_q8 + 2 * pair));
            const __m256i gaps_q8 = _mm256_sub_epi16(values_q8, _mm256_loadu_si256((const void *)gaussians->means_q8));
            const __m256i deviations_q5 =
                _mm256_mulhrs_epi16(gaps_q8, _mm256_loadu_si256((const void *)gaussians->precisions_q12));
            sums_q10 = add(sums_q10, _mm256_madd_epi16(deviations_q5, deviations_q5));
        }
        store(distances_q10 + block * LANES, sums_q10);
    }
}

#include "mel_power.h"

const myna_kernels myna_kernels_avx2 = {mel_power, dot, distances};
#endif
