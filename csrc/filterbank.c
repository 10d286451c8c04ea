/* Streams samples into log mel frames: pre-emphasis, framing and the logarithm, around the mel_power kernel. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bands.h"
#include "fixed.h"
#include "kernels.h"

enum {
    EMPHASIS_Q14 = 15892, /* 0.97 */
    BATCH_SAMPLES = (LANES - 1) * MYNA_HOP_SAMPLES + MYNA_WINDOW_SAMPLES,
};

struct myna_filterbank {
    mel_batch batch;
    mel_tables tables;
    const myna_kernels *kernels;
    log2_table logs;
    int32_t held_samples;
    int32_t last_sample;
    int started;
};

/* Keeps 23 bits, so that maths libraries that differ in their last digit still give the same table. */
static int32_t to_q31(double value) {
    const int32_t limit_q23 = (1 << 23) - 1;
    return max32(-limit_q23, min32(limit_q23, (int32_t)lround(ldexp(value, 23)))) * 256;
}

static void fill_tables(mel_tables *tables) {
    for (int n = 0; n < MYNA_WINDOW_SAMPLES; n++) {
        tables->window_q31[n] = to_q31(0.5 - 0.5 * cos(2 * PI * (n + 0.5) / MYNA_WINDOW_SAMPLES));
    }
    for (int turn = 0; turn < FFT_POINTS; turn++) {
        tables->cos_q31[turn] = to_q31(cos(2 * PI * turn / FFT_POINTS));
        tables->sin_q31[turn] = to_q31(sin(2 * PI * turn / FFT_POINTS));
    }
    for (int bin = 0, edge = 0; bin < FFT_BINS; bin++) {
        double bands = band_position((double)bin * MYNA_SAMPLE_RATE_HZ / FFT_POINTS);
        while (edge < MYNA_BANDS + 2 && bands >= edge) tables->edge_bin[edge++] = bin;
        tables->rise_q31[bin] = to_q31(bands - floor(bands));
        tables->bin_position[bin] = (uint8_t)((bin & 3) << 6 | (bin & 12) << 2 | (bin & 48) >> 2 | bin >> 6);
    }
}

myna_filterbank *myna_filterbank_create(myna_simd simd) {
    const myna_kernels *kernels = myna_kernels_for(simd);
    /* Aligned so that no row of lanes straddles two cache lines. */
    myna_filterbank *bank = kernels ? aligned_alloc(64, (sizeof *bank + 63) / 64 * 64) : NULL;
    if (!bank) return NULL;
    memset(bank, 0, sizeof *bank);
    bank->kernels = kernels;
    fill_tables(&bank->tables);
    fill_log2_table(&bank->logs);
    return bank;
}

void myna_filterbank_destroy(myna_filterbank *bank) { free(bank); }

void myna_filterbank_reset(myna_filterbank *bank) { bank->held_samples = bank->started = 0; }

/* Q14 leaves a bit to spare: the result is at most 32768 * 1.97 * 2^14, below 2^30. */
static void emphasise(myna_filterbank *bank, const int16_t *pcm, int32_t samples) {
    int32_t last = bank->started ? bank->last_sample : pcm[0];
    for (int32_t done = 0; done < samples;) {
        int32_t hop = bank->held_samples / MYNA_HOP_SAMPLES, offset = bank->held_samples % MYNA_HOP_SAMPLES;
        int32_t run = min32(samples - done, MYNA_HOP_SAMPLES - offset);
        for (int32_t i = 0; i < run; i++) {
            bank->batch.emphasised_q14[offset + i][hop] = pcm[done + i] * 16384 - last * EMPHASIS_Q14;
            last = pcm[done + i];
        }
        bank->held_samples += run;
        done += run;
    }
    bank->last_sample = last;
    bank->started = 1;
}

static void take_logarithms(const myna_filterbank *bank, int lane, int16_t *log_mel_q8) {
    const int32_t exponent_q8 = (2 * bank->batch.shift[lane] - 30) * 256;
    for (int band = 0; band < MYNA_BANDS; band++) {
        log_mel_q8[band] = (int16_t)max32(0, exponent_q8 + log2_q8(&bank->logs, bank->batch.power_q30[band][lane]));
    }
}

static void drop_hops(myna_filterbank *bank, int32_t hops) {
    /* What is left is shorter than a window. */
    for (int hop = 0; hop * MYNA_HOP_SAMPLES < bank->held_samples - hops * MYNA_HOP_SAMPLES; hop++) {
        for (int offset = 0; offset < MYNA_HOP_SAMPLES; offset++) {
            bank->batch.emphasised_q14[offset][hop] = bank->batch.emphasised_q14[offset][hop + hops];
        }
    }
    bank->held_samples -= hops * MYNA_HOP_SAMPLES;
}

int64_t myna_filterbank_push(myna_filterbank *bank, const int16_t *pcm, int64_t samples, int16_t *log_mel_q8) {
    int64_t written = 0;
    while (samples > 0) {
        int32_t room = BATCH_SAMPLES - bank->held_samples, taken = samples < room ? (int32_t)samples : room;
        emphasise(bank, pcm, taken);
        pcm += taken;
        samples -= taken;
        if (bank->held_samples < MYNA_WINDOW_SAMPLES) break;
        int32_t frames = (bank->held_samples - MYNA_WINDOW_SAMPLES) / MYNA_HOP_SAMPLES + 1;
        bank->kernels->mel_power(&bank->tables, &bank->batch);
        for (int lane = 0; lane < frames; lane++) take_logarithms(bank, lane, log_mel_q8 + written++ * MYNA_BANDS);
        drop_hops(bank, frames);
    }
    return written;
}
