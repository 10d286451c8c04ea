/* Linear prediction. */
#ifndef MYNA_LPC_H
#define MYNA_LPC_H
#include <stdint.h>

/* Levinson's recursion: the inverse filter 1 + taps[1] / z + ... of an autocorrelation below 2^31.
 * Noise of at least 2^-14 of lags[0] must have been added to it, which keeps every tap below 2^7. */
static inline void levinson(const int64_t *lags, int orders, int64_t *taps_q20) {
    int64_t error = lags[0];
    taps_q20[0] = 1 << 20;
    for (int order = 1; order <= orders; order++) {
        int64_t unexplained_q20 = taps_q20[order] = 0;
        for (int i = 0; i < order; i++) unexplained_q20 += taps_q20[i] * lags[order - i];
        const int64_t reflection_q20 = -unexplained_q20 / error;
        /* Rounding can make a spectrum of a few lines look unstable; this order then adds nothing. */
        if (reflection_q20 >= 1 << 20 || reflection_q20 <= -(1 << 20)) continue;
        for (int i = 0; 2 * i <= order; i++) {
            const int64_t near = taps_q20[i], far = taps_q20[order - i];
            taps_q20[i] = near + (reflection_q20 * far >> 20);
            taps_q20[order - i] = far + (reflection_q20 * near >> 20);
        }
        error -= error * (reflection_q20 * reflection_q20 >> 20) >> 20;
    }
}

#endif
