/* Where the mel bands lie. */
#ifndef MYNA_BANDS_H
#define MYNA_BANDS_H
#include <math.h>

#include "myna.h"

enum { LOWEST_HZ = 60, HIGHEST_HZ = 7600 };

static inline double mel(double hz) { return log(1 + hz / 700); }

/* Band b rises from position b to its peak at b + 1, and has fallen by b + 2. */
static inline double band_position(double hz) {
    return (mel(hz) - mel(LOWEST_HZ)) / ((mel(HIGHEST_HZ) - mel(LOWEST_HZ)) / (MYNA_BANDS + 1));
}

#endif
