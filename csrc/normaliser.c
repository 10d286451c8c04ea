/* Subtracts a running mean that starts from a prior, and tracks the noise floor.
 *
 * Only frames above the floor move the mean, so it is the mean of speech however long the silence before it.
 * The level settles within a syllable. The spectral shape settles slowly, or it would cancel a short word's own vowel.
 */
#include <stdlib.h>
#include <string.h>

#include "fixed.h"
#include "myna.h"
#include "noise_floor.h"

enum {
    LEVEL_PRIOR_FRAMES = 10,
    LEVEL_MEMORY_FRAMES = 150,
    SHAPE_PRIOR_FRAMES = 100,
    SHAPE_MEMORY_FRAMES = 500,
    SPEECH_ABOVE_FLOOR_Q8 = 2 * 256, /* 6 dB */
};

struct myna_normaliser {
    int16_t prior_q8[MYNA_BANDS];
    int32_t level_q16;
    int32_t shape_q16[MYNA_BANDS];
    int32_t speech_frames;
    noise_floor floor;
};

static int32_t frame_level_q8(const int16_t *log_mel_q8) {
    int32_t sum = 0;
    for (int band = 0; band < MYNA_BANDS; band++) sum += log_mel_q8[band];
    return sum / MYNA_BANDS;
}

myna_normaliser *myna_normaliser_create(const int16_t *prior_q8) {
    myna_normaliser *normaliser = malloc(sizeof *normaliser);
    if (!normaliser) return NULL;
    memcpy(normaliser->prior_q8, prior_q8, sizeof normaliser->prior_q8);
    myna_normaliser_reset(normaliser);
    return normaliser;
}

void myna_normaliser_destroy(myna_normaliser *normaliser) { free(normaliser); }

void myna_normaliser_reset(myna_normaliser *normaliser) {
    int32_t level_q8 = frame_level_q8(normaliser->prior_q8);
    normaliser->level_q16 = level_q8 * 256;
    for (int band = 0; band < MYNA_BANDS; band++) {
        normaliser->shape_q16[band] = (normaliser->prior_q8[band] - level_q8) * 256;
    }
    reset_floor(&normaliser->floor);
    normaliser->speech_frames = 0;
}

/* A gap is below 2^17 in Q8 and the shape's rate below 2^10 in Q16, so their product fits. */
static void update_mean(myna_normaliser *normaliser, const int16_t *log_mel_q8, int32_t level_q8) {
    int32_t seen = normaliser->speech_frames = min32(normaliser->speech_frames + 1, SHAPE_MEMORY_FRAMES);
    normaliser->level_q16 +=
        (level_q8 * 256 - normaliser->level_q16) / min32(LEVEL_PRIOR_FRAMES + seen, LEVEL_MEMORY_FRAMES);
    int32_t rate_q16 = 65536 / min32(SHAPE_PRIOR_FRAMES + seen, SHAPE_MEMORY_FRAMES);
    for (int band = 0; band < MYNA_BANDS; band++) {
        int32_t gap_q8 = log_mel_q8[band] - level_q8 - round_shift(normaliser->shape_q16[band], 8);
        normaliser->shape_q16[band] += round_shift(gap_q8 * rate_q16, 8);
    }
}

void myna_normaliser_push(myna_normaliser *normaliser, const int16_t *log_mel_q8, int64_t frames,
                          int16_t *normalised_q8, int16_t *above_floor_q8) {
    for (int64_t frame = 0; frame < frames; frame++, log_mel_q8 += MYNA_BANDS, normalised_q8 += MYNA_BANDS) {
        int32_t level_q8 = frame_level_q8(log_mel_q8);
        int32_t above_q8 = level_above_floor_q8(&normaliser->floor, level_q8);
        if (above_q8 > SPEECH_ABOVE_FLOOR_Q8) update_mean(normaliser, log_mel_q8, level_q8);
        above_floor_q8[frame] = (int16_t)above_q8;
        for (int band = 0; band < MYNA_BANDS; band++) {
            int32_t mean_q8 = round_shift(normaliser->level_q16 + normaliser->shape_q16[band], 8);
            normalised_q8[band] = saturate16(log_mel_q8[band] - mean_q8);
        }
    }
}
