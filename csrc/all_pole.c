/* Both fits take their autocorrelation from the filterbank, so that they share its normalisation of the channel.
 * LPCC spreads each band's power over its own frequencies. PLP (Hermansky 1990) weights the bands by equal loudness,
 * takes their cube roots and spaces them evenly. */
#include "all_pole.h"

#include "bands.h"
#include "fixed.h"
#include "lpc.h"

enum {
    STEP_HZ = 10,
    NOISE_SHIFT = 14,
    TO_MEL_SCALE_Q6 = 826, /* sqrt(2 * MYNA_BANDS) / ln 2 */
};

/* Relative to that at 1 kHz, and without the rise that pre-emphasis has already given. */
static double equal_loudness_log2(double hz) {
    const double squared = hz * hz;
    return log2(squared / (squared + 1.6e5) * (squared + 1.44e6) / (squared + 1.6e5) / (squared + 9.61e6) * 5.86e6);
}

void myna_all_pole_fill(all_pole *tables, int perceptual) {
    for (int band = 0; band < MYNA_BANDS; band++) {
        double sums[POLES + 1] = {0}, hz_sum = 0;
        for (int hz = LOWEST_HZ; hz < HIGHEST_HZ; hz += STEP_HZ) {
            const double share = 1 - fabs(band_position(hz) - band - 1);
            if (share <= 0) continue;
            hz_sum += share * hz;
            for (int lag = 0; lag <= POLES; lag++) sums[lag] += share * cos(2 * PI * hz * lag / MYNA_SAMPLE_RATE_HZ);
        }
        for (int lag = 0; lag <= POLES; lag++) {
            const double cosine = perceptual ? cos(PI * lag * (band + 0.5) / MYNA_BANDS) : sums[lag] / sums[0];
            tables->cosines_q20[lag][band] = (int32_t)lround(ldexp(cosine, 20));
        }
        tables->loudness_q8[band] = perceptual ? (int32_t)lround(256 * equal_loudness_log2(hz_sum / sums[0])) : 0;
    }
    tables->exponent_q12 = perceptual ? 4096 / 3 : 4096;
    for (int i = 0; i < 256; i++) tables->halving_q20[i] = (int32_t)lround(exp2(20 - i / 256.0));
}

/* The strongest band has power 2^20, so a lag is at most 40 * 2^40 before the shift and below 2^31 after it. */
static void autocorrelate(const all_pole *tables, const int16_t *log_mel_q8, int64_t *lags) {
    int32_t powers_q20[MYNA_BANDS], highest_q8 = INT32_MIN;
    for (int band = 0; band < MYNA_BANDS; band++) {
        highest_q8 = max32(highest_q8, log_mel_q8[band] + tables->loudness_q8[band]);
    }
    for (int band = 0; band < MYNA_BANDS; band++) {
        const int32_t below_q8 =
            (highest_q8 - log_mel_q8[band] - tables->loudness_q8[band]) * tables->exponent_q12 >> 12;
        powers_q20[band] = tables->halving_q20[below_q8 % 256] >> min32(below_q8 / 256, 31);
    }
    for (int lag = 0; lag <= POLES; lag++) {
        int64_t sum_q40 = 0;
        for (int band = 0; band < MYNA_BANDS; band++) {
            sum_q40 += (int64_t)tables->cosines_q20[lag][band] * powers_q20[band];
        }
        lags[lag] = sum_q40 >> 15;
    }
    lags[0] += lags[0] >> NOISE_SHIFT;
}

void myna_all_pole_cepstrum(const all_pole *tables, const int16_t *log_mel_q8, int16_t *cepstrum_q6) {
    int64_t lags[POLES + 1], taps_q20[POLES + 1], times_order_q20[POLES + 1];
    autocorrelate(tables, log_mel_q8, lags);
    levinson(lags, POLES, taps_q20);
    for (int order = 1; order <= POLES; order++) {
        int64_t sum_q40 = 0;
        for (int k = 1; k < order; k++) sum_q40 += times_order_q20[k] * taps_q20[order - k];
        times_order_q20[order] = -order * taps_q20[order] - (sum_q40 >> 20);
        cepstrum_q6[order - 1] = saturate16((int32_t)(times_order_q20[order] * TO_MEL_SCALE_Q6 >> 20) / order);
    }
}
