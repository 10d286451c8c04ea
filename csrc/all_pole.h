/* Cepstra of an all-pole fit to a frame's band powers: LPCC and PLP. */
#ifndef MYNA_ALL_POLE_H
#define MYNA_ALL_POLE_H
#include "myna.h"

enum { POLES = 12 };

typedef struct {
    int32_t cosines_q20[POLES + 1][MYNA_BANDS]; /* band powers to autocorrelation */
    int32_t loudness_q8[MYNA_BANDS];            /* added to the log powers */
    int32_t exponent_q12;                       /* to which the powers are raised */
    int32_t halving_q20[256];                   /* 2 ^ (-i / 256) */
} all_pole;

void myna_all_pole_fill(all_pole *tables, int perceptual);
/* Writes coefficients 1 to POLES, on the scale of the mel cepstrum's. */
void myna_all_pole_cepstrum(const all_pole *tables, const int16_t *log_mel_q8, int16_t *cepstrum_q6);

#endif
