/* The kernels that exist once for each instruction set. */
#ifndef MYNA_KERNELS_H
#define MYNA_KERNELS_H
#include "myna.h"

#if defined(__x86_64__)
#define MYNA_HAS_AVX2 1
#elif defined(__aarch64__)
#define MYNA_HAS_NEON 1
#endif

enum {
    LANES = 8,
    DOT_BLOCK = 16,
    FFT_POINTS = 512,
    FFT_BINS = FFT_POINTS / 2,
    /* Hops that the windows of eight successive frames touch. */
    BATCH_HOPS = LANES + (MYNA_WINDOW_SAMPLES - 1) / MYNA_HOP_SAMPLES,
};

typedef struct {
    int32_t window_q31[MYNA_WINDOW_SAMPLES];
    int32_t cos_q31[FFT_POINTS];
    int32_t sin_q31[FFT_POINTS];
    uint8_t bin_position[FFT_BINS];   /* where the radix-4 FFT leaves each bin */
    int32_t rise_q31[FFT_BINS];       /* how far a bin lies from the band edge below it to the next */
    int32_t edge_bin[MYNA_BANDS + 2]; /* first bin at or above each band edge */
} mel_tables;

typedef struct {
    /* Stored hop by hop in columns, so that the same sample of eight successive frames is contiguous. */
    int32_t emphasised_q14[MYNA_HOP_SAMPLES][BATCH_HOPS];
    int32_t fft[FFT_POINTS][LANES];       /* scratch: real and imaginary rows alternate */
    int32_t shift[LANES];                 /* out: bits by which each frame was scaled down */
    int64_t power_q30[MYNA_BANDS][LANES]; /* out */
} mel_batch;

/* Two dimensions of eight Gaussians. The precision is one over the standard deviation. */
typedef struct {
    int16_t means_q8[2 * LANES];
    int16_t precisions_q12[2 * LANES];
} gaussian_pairs;

typedef struct {
    /* Works on eight frames at a time, one in each lane. */
    void (*mel_power)(const mel_tables *tables, mel_batch *batch);
    /* count is a multiple of DOT_BLOCK, and the products' magnitudes must sum to less than 2^31. */
    int32_t (*dot)(const int16_t *a, const int16_t *b, int32_t count);
    /* A frame's squared distance, in standard deviations, from each Gaussian of `blocks` blocks of eight. */
    void (*distances)(const int16_t *frame_q8, const gaussian_pairs *gaussians, int32_t pairs, int32_t blocks,
                      int32_t *distances_q10);
} myna_kernels;

extern const myna_kernels myna_kernels_plain, myna_kernels_avx2, myna_kernels_neon;

/* NULL when this processor lacks the set. */
const myna_kernels *myna_kernels_for(myna_simd simd);

#endif
