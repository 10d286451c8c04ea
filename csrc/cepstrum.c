/* Streams log mel frames into cepstra with deltas. The first and last frames are repeated at the edges. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "all_pole.h"
#include "fixed.h"
#include "myna.h"

enum { MAX_ORDERS = 2, REACH = 2, RING_FRAMES = 16, LIFTER_LENGTH = 24, USUAL_COEFFICIENTS = POLES + 1 };

/* The regression slope over five frames, then that filter applied twice, in hundredths. */
static const int32_t DELTA_TAPS[MAX_ORDERS][2 * MYNA_CEPSTRUM_MAX_DELAY_FRAMES + 1] = {
    {0, 0, -20, -10, 0, 10, 20, 0, 0},
    {4, 4, 1, -4, -10, -4, 1, 4, 4},
};

struct myna_cepstrum {
    int16_t rows_q13[MYNA_BANDS][MYNA_BANDS]; /* the linear part: bands to coefficients */
    int16_t ring_q6[RING_FRAMES][MYNA_BANDS];
    all_pole poles;
    myna_cepstrum_config config;
    int32_t rows, delay_frames;
    int64_t frames_in, frames_out;
};

static double dct(int k, int band) {
    return sqrt((k ? 2.0 : 1.0) / MYNA_BANDS) * cos(PI * k * (band + 0.5) / MYNA_BANDS);
}

/* The DCT of the three-point slope along frequency, with the edge bands repeated, as a weight on one band. */
static double slope_dct(int k, int band) {
    const double from_below = band ? dct(k, band - 1) : -dct(k, band);
    return (from_below - (band < MYNA_BANDS - 1 ? dct(k, band + 1) : -dct(k, band))) / 2;
}

static double weight(const myna_cepstrum_config *config, int k, int band) {
    if (k >= config->coefficients) return slope_dct(k - config->coefficients, band);
    if (config->kind != MYNA_LIFTERED_MFCC) return dct(k, band);
    /* Scaled so that no row grows. */
    return dct(k, band) * (1 + LIFTER_LENGTH / 2 * sin(PI * k / LIFTER_LENGTH)) / (1 + LIFTER_LENGTH / 2);
}

static int is_all_pole(myna_cepstrum_kind kind) { return kind == MYNA_LPCC || kind == MYNA_PLP; }

static int valid_config(const myna_cepstrum_config *config) {
    if (config->orders < 0 || config->orders > MAX_ORDERS || config->skipped < 0 || config->skipped > 1) return 0;
    if (config->kind == MYNA_MFCC) return config->coefficients > config->skipped && config->coefficients <= MYNA_BANDS;
    if (config->coefficients != USUAL_COEFFICIENTS) return 0;
    if (config->kind == MYNA_LOCAL_FEATURES) return !config->orders && !config->skipped;
    return config->kind == MYNA_LIFTERED_MFCC || is_all_pole(config->kind);
}

myna_cepstrum *myna_cepstrum_create(const myna_cepstrum_config *config) {
    myna_cepstrum *cepstrum = valid_config(config) ? calloc(1, sizeof *cepstrum) : NULL;
    if (!cepstrum) return NULL;
    const int local = config->kind == MYNA_LOCAL_FEATURES;
    cepstrum->config = *config;
    cepstrum->rows = is_all_pole(config->kind) ? 1 : local ? 2 * config->coefficients - 1 : config->coefficients;
    cepstrum->delay_frames = local ? 1 : REACH * config->orders;
    if (is_all_pole(config->kind)) myna_all_pole_fill(&cepstrum->poles, config->kind == MYNA_PLP);
    for (int k = 0; k < cepstrum->rows; k++) {
        for (int band = 0; band < MYNA_BANDS; band++) {
            cepstrum->rows_q13[k][band] = (int16_t)lround(ldexp(weight(config, k, band), 13));
        }
    }
    return cepstrum;
}

void myna_cepstrum_destroy(myna_cepstrum *cepstrum) { free(cepstrum); }

int32_t myna_cepstrum_width(const myna_cepstrum *cepstrum) {
    const myna_cepstrum_config *config = &cepstrum->config;
    if (config->kind == MYNA_LOCAL_FEATURES) return cepstrum->rows;
    return config->coefficients * (config->orders + 1) - config->skipped;
}

/* A row's magnitudes sum to at most sqrt(40) * 2^13, so no int16 input takes the sum past 2^31. */
static void transform(myna_cepstrum *cepstrum, const int16_t *log_mel_q8) {
    int16_t *out_q6 = cepstrum->ring_q6[cepstrum->frames_in++ % RING_FRAMES];
    for (int k = 0; k < cepstrum->rows; k++) {
        int32_t sum_q21 = 0;
        for (int band = 0; band < MYNA_BANDS; band++) sum_q21 += cepstrum->rows_q13[k][band] * log_mel_q8[band];
        out_q6[k] = saturate16(round_shift(sum_q21, 15));
    }
    if (is_all_pole(cepstrum->config.kind)) myna_all_pole_cepstrum(&cepstrum->poles, log_mel_q8, out_q6 + 1);
}

/* The coefficients of the frame `step` after the one being written. */
static const int16_t *neighbour_q6(const myna_cepstrum *cepstrum, int step) {
    const int64_t frame = cepstrum->frames_out + step, last = cepstrum->frames_in - 1;
    return cepstrum->ring_q6[(frame < 0 ? 0 : frame > last ? last : frame) % RING_FRAMES];
}

static void write_local_features(const myna_cepstrum *cepstrum, int16_t *out_q6) {
    const int16_t *before_q6 = neighbour_q6(cepstrum, -1), *after_q6 = neighbour_q6(cepstrum, 1);
    memcpy(out_q6, neighbour_q6(cepstrum, 0), (size_t)cepstrum->rows * sizeof *out_q6);
    for (int k = 0; k < USUAL_COEFFICIENTS; k++) out_q6[k] = (int16_t)((after_q6[k] - before_q6[k]) / 2);
}

static void write_with_deltas(const myna_cepstrum *cepstrum, int16_t *out_q6) {
    const int32_t count = cepstrum->config.coefficients, skipped = cepstrum->config.skipped;
    memcpy(out_q6, neighbour_q6(cepstrum, 0) + skipped, (size_t)(count - skipped) * sizeof *out_q6);
    for (int order = 1; order <= cepstrum->config.orders; order++) {
        int32_t sums[MYNA_BANDS] = {0};
        for (int step = -REACH * order; step <= REACH * order; step++) {
            const int16_t *row_q6 = neighbour_q6(cepstrum, step);
            int32_t tap = DELTA_TAPS[order - 1][MYNA_CEPSTRUM_MAX_DELAY_FRAMES + step];
            for (int k = 0; k < count; k++) sums[k] += tap * row_q6[k];
        }
        for (int k = 0; k < count; k++) out_q6[order * count - skipped + k] = (int16_t)(sums[k] / 100);
    }
}

static int16_t *write_frame(myna_cepstrum *cepstrum, int16_t *out_q6) {
    (cepstrum->config.kind == MYNA_LOCAL_FEATURES ? write_local_features : write_with_deltas)(cepstrum, out_q6);
    cepstrum->frames_out++;
    return out_q6 + myna_cepstrum_width(cepstrum);
}

int64_t myna_cepstrum_push(myna_cepstrum *cepstrum, const int16_t *log_mel_q8, int64_t frames, int16_t *out_q6) {
    int64_t before = cepstrum->frames_out;
    for (int64_t frame = 0; frame < frames; frame++) {
        transform(cepstrum, log_mel_q8 + frame * MYNA_BANDS);
        if (cepstrum->frames_in > cepstrum->delay_frames) out_q6 = write_frame(cepstrum, out_q6);
    }
    return cepstrum->frames_out - before;
}

int64_t myna_cepstrum_finish(myna_cepstrum *cepstrum, int16_t *out_q6) {
    int64_t delayed = cepstrum->frames_in - cepstrum->frames_out;
    while (cepstrum->frames_out < cepstrum->frames_in) out_q6 = write_frame(cepstrum, out_q6);
    cepstrum->frames_in = cepstrum->frames_out = 0;
    return delayed;
}
