/* Streams log mel frames into cepstra with deltas. The first and last frames are repeated at the edges. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "fixed.h"
#include "myna.h"

enum { MAX_ORDERS = 2, REACH = 2, RING_FRAMES = 16 };

/* The regression slope over five frames, then that filter applied twice, in hundredths. */
static const int32_t DELTA_TAPS[MAX_ORDERS][2 * MYNA_CEPSTRUM_MAX_DELAY_FRAMES + 1] = {
    {0, 0, -20, -10, 0, 10, 20, 0, 0},
    {4, 4, 1, -4, -10, -4, 1, 4, 4},
};

struct myna_cepstrum {
    int16_t dct_q13[MYNA_BANDS][MYNA_BANDS];
    int16_t ring_q6[RING_FRAMES][MYNA_BANDS];
    int32_t coefficients, orders;
    int64_t frames_in, frames_out;
};

myna_cepstrum *myna_cepstrum_create(int32_t coefficients, int32_t orders) {
    if (coefficients < 1 || coefficients > MYNA_BANDS || orders < 0 || orders > MAX_ORDERS) return NULL;
    myna_cepstrum *cepstrum = calloc(1, sizeof *cepstrum);
    if (!cepstrum) return NULL;
    cepstrum->coefficients = coefficients;
    cepstrum->orders = orders;
    for (int k = 0; k < coefficients; k++) {
        for (int band = 0; band < MYNA_BANDS; band++) {
            double weight = sqrt((k ? 2.0 : 1.0) / MYNA_BANDS) * cos(PI * k * (band + 0.5) / MYNA_BANDS);
            cepstrum->dct_q13[k][band] = (int16_t)lround(ldexp(weight, 13));
        }
    }
    return cepstrum;
}

void myna_cepstrum_destroy(myna_cepstrum *cepstrum) { free(cepstrum); }

/* A row's magnitudes sum to at most sqrt(40) * 2^13, so no int16 input takes the sum past 2^31. */
static void transform(myna_cepstrum *cepstrum, const int16_t *log_mel_q8) {
    int16_t *out_q6 = cepstrum->ring_q6[cepstrum->frames_in++ % RING_FRAMES];
    for (int k = 0; k < cepstrum->coefficients; k++) {
        int32_t sum_q21 = 0;
        for (int band = 0; band < MYNA_BANDS; band++) sum_q21 += cepstrum->dct_q13[k][band] * log_mel_q8[band];
        out_q6[k] = saturate16(round_shift(sum_q21, 15));
    }
}

static int16_t *write_frame(myna_cepstrum *cepstrum, int16_t *out_q6) {
    const int32_t count = cepstrum->coefficients;
    const int64_t centre = cepstrum->frames_out++, last = cepstrum->frames_in - 1;
    memcpy(out_q6, cepstrum->ring_q6[centre % RING_FRAMES], (size_t)count * sizeof *out_q6);
    for (int order = 1; order <= cepstrum->orders; order++) {
        int32_t sums[MYNA_BANDS] = {0};
        for (int step = -REACH * order; step <= REACH * order; step++) {
            int64_t frame = centre + step < 0 ? 0 : centre + step > last ? last : centre + step;
            const int16_t *row_q6 = cepstrum->ring_q6[frame % RING_FRAMES];
            int32_t tap = DELTA_TAPS[order - 1][MYNA_CEPSTRUM_MAX_DELAY_FRAMES + step];
            for (int k = 0; k < count; k++) sums[k] += tap * row_q6[k];
        }
        for (int k = 0; k < count; k++) out_q6[order * count + k] = (int16_t)(sums[k] / 100);
    }
    return out_q6 + (cepstrum->orders + 1) * count;
}

int64_t myna_cepstrum_push(myna_cepstrum *cepstrum, const int16_t *log_mel_q8, int64_t frames, int16_t *mfcc_q6) {
    int64_t before = cepstrum->frames_out;
    for (int64_t frame = 0; frame < frames; frame++) {
        transform(cepstrum, log_mel_q8 + frame * MYNA_BANDS);
        if (cepstrum->frames_in > REACH * cepstrum->orders) mfcc_q6 = write_frame(cepstrum, mfcc_q6);
    }
    return cepstrum->frames_out - before;
}

int64_t myna_cepstrum_finish(myna_cepstrum *cepstrum, int16_t *mfcc_q6) {
    int64_t delayed = cepstrum->frames_in - cepstrum->frames_out;
    while (cepstrum->frames_out < cepstrum->frames_in) mfcc_q6 = write_frame(cepstrum, mfcc_q6);
    cepstrum->frames_in = cepstrum->frames_out = 0;
    return delayed;
}
