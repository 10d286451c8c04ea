/* Chooses the instruction set at run time. */
#include <stddef.h>

#include "kernels.h"

const myna_kernels *myna_kernels_for(myna_simd simd) {
#if defined(MYNA_HAS_AVX2)
    if (simd == MYNA_SIMD_AVX2 && __builtin_cpu_supports("avx2")) return &myna_kernels_avx2;
#elif defined(MYNA_HAS_NEON)
    if (simd == MYNA_SIMD_NEON) return &myna_kernels_neon;
#endif
    return simd == MYNA_SIMD_PLAIN ? &myna_kernels_plain : NULL;
}

myna_simd myna_simd_best(void) {
    if (myna_kernels_for(MYNA_SIMD_AVX2)) return MYNA_SIMD_AVX2;
    return myna_kernels_for(MYNA_SIMD_NEON) ? MYNA_SIMD_NEON : MYNA_SIMD_PLAIN;
}
