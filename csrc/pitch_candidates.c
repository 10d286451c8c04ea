/* Finds a frame's likely periods as peaks of normalised cross-correlation.
 *
 * SIFT (Markel 1972) correlates the decimated signal after an LPC inverse filter has flattened its formants.
 * RAPT (Talkin 1995) correlates it as it is, and measures each peak again at the full rate. */
#include <stdlib.h>

#include "lpc.h"
#include "pitch.h"

enum {
    SHORTEST_LAG = 6, /* at the decimated rate; with the longest, a little beyond 600 and 60 Hz */
    LONGEST_LAG = 68,
    LAG_MARGIN = 3, /* for interpolation */
    SHORTEST_PERIOD_Q6 = 64 * MYNA_SAMPLE_RATE_HZ / 600,
    LONGEST_PERIOD_Q6 = 64 * MYNA_SAMPLE_RATE_HZ / 60,
    SAMPLE_BITS = 11, /* 2^22 for a product leaves room to sum 512 of them */
    LPC_ORDER = 4,
    LPC_SAMPLES = 128,
    LEVEL_SAMPLES = 48,
    FINE_WINDOW_SAMPLES = 160,
    FINE_REACH = 2,
    LEAST_WINDOW = 43,
    WINDOW_GROWTH_Q4 = 5, /* for each sample of lag */
    LPC_DAMPING_Q12 = 3000,
    LPC_NOISE_SHIFT = 5,
    OCTAVE_BIAS_Q12 = 400, /* for each octave down */
    WEAKEST_PEAK_Q12 = 400,
    PLAIN_SHARE_Q4 = 10,
};

/* A stretch of signal scaled to SAMPLE_BITS, with the running sum of its squares. */
typedef struct {
    int16_t samples[2 * REACH_SAMPLES];
    int32_t energy_before[2 * REACH_SAMPLES + 1];
    int32_t count;
    int32_t shift; /* bits by which it was scaled down */
} segment;

/* count is at most 512 * 4^spare_bits. */
static void fill_segment(segment *to, const int32_t *values, int32_t count, int32_t spare_bits) {
    int32_t magnitude = 1;
    for (int32_t i = 0; i < count; i++) magnitude |= abs(values[i]);
    to->count = count;
    to->shift = max32(0, 32 - __builtin_clz((uint32_t)magnitude) - SAMPLE_BITS + spare_bits);
    for (int32_t i = 0; i < count; i++) to->samples[i] = (int16_t)(values[i] >> to->shift);
    to->energy_before[0] = 0;
    for (int32_t i = 0; i < count; i++)
        to->energy_before[i + 1] = to->energy_before[i] + to->samples[i] * to->samples[i];
}

static int32_t energy(const segment *of, int32_t start, int32_t count) {
    return of->energy_before[start + count] - of->energy_before[start];
}

/* Between two windows that lie `lag` apart, evenly about the segment's centre. */
static inline int32_t correlation_q12(const pitch_tools *tools, const segment *of, int32_t lag, int32_t window) {
    const int32_t start = (of->count - window - lag) / 2;
    const int64_t product = tools->kernels->dot(of->samples + start, of->samples + start + lag, window);
    /* Adding the window's length keeps rounding noise from counting as a signal. */
    const int64_t energies = (int64_t)(energy(of, start, window) + window) * (energy(of, start + lag, window) + window);
    const int32_t root_q9 = log2_q8(&tools->logs, energies);
    return (int32_t)(product * tools->halving_q15[root_q9 % 512] >> (3 + root_q9 / 512));
}

/* Low voices need a longer window to hold a whole period. */
static int32_t window_for(int32_t lag) { return (LEAST_WINDOW + lag * WINDOW_GROWTH_Q4 / 16) / DOT_BLOCK * DOT_BLOCK; }

/* Added noise and damping keep the filter from cancelling the harmonics of a high voice. */
static void fit_inverse_filter(const pitch_tools *tools, const segment *of, int32_t *taps_q12) {
    int16_t tapered[LPC_SAMPLES + LPC_ORDER] = {0};
    for (int32_t i = 0; i < LPC_SAMPLES; i++) {
        int32_t taper_q12 = (2 * i + 1) * (2 * LPC_SAMPLES - 2 * i - 1) * ONE_Q12 / (LPC_SAMPLES * LPC_SAMPLES);
        tapered[i] = (int16_t)(of->samples[(of->count - LPC_SAMPLES) / 2 + i] * taper_q12 >> 12);
    }
    int64_t lags[LPC_ORDER + 1], taps_q20[LPC_ORDER + 1];
    for (int lag = 0; lag <= LPC_ORDER; lag++) lags[lag] = tools->kernels->dot(tapered, tapered + lag, LPC_SAMPLES);
    lags[0] += (lags[0] >> LPC_NOISE_SHIFT) + LPC_SAMPLES;
    levinson(lags, LPC_ORDER, taps_q20);
    for (int32_t i = 0, damping_q12 = ONE_Q12; i <= LPC_ORDER; i++, damping_q12 = damping_q12 * LPC_DAMPING_Q12 >> 12) {
        taps_q12[i] = (int32_t)(taps_q20[i] * damping_q12 >> 20);
    }
}

static void flatten(const pitch_tools *tools, const segment *plain, segment *residual) {
    int32_t taps_q12[LPC_ORDER + 1], filtered_q12[LOW_SAMPLES] = {0};
    fit_inverse_filter(tools, plain, taps_q12);
    for (int tap = 0; tap <= LPC_ORDER; tap++) {
        for (int i = LPC_ORDER; i < LOW_SAMPLES; i++) filtered_q12[i] += taps_q12[tap] * plain->samples[i - tap];
    }
    fill_segment(residual, filtered_q12, LOW_SAMPLES, 0);
}

/* Fits a parabola through a peak and its neighbours, which lie step_q6 away. */
static pitch_candidate peak_at(const int32_t *values_q12, int32_t period_q6, int32_t step_q6) {
    const int32_t slope = values_q12[1] - values_q12[-1], bend = 2 * values_q12[0] - values_q12[1] - values_q12[-1];
    const int32_t offset_q8 = bend > 0 ? clamp32(128 * slope / bend, -128, 128) : 0;
    return (pitch_candidate){.period_q6 = period_q6 + offset_q8 * step_q6 / 256,
                             .strength_q12 = values_q12[0] + slope * offset_q8 / 1024};
}

static void offer(const pitch_tools *tools, pitch_evidence *evidence, pitch_candidate candidate) {
    candidate.period_q6 = clamp32(candidate.period_q6, SHORTEST_PERIOD_Q6 + 1, LONGEST_PERIOD_Q6);
    candidate.strength_q12 = clamp32(candidate.strength_q12, 0, ONE_Q12);
    candidate.octave_q8 = log2_q8(&tools->logs, candidate.period_q6);
    const int32_t octaves_down_q8 = candidate.octave_q8 - log2_q8(&tools->logs, SHORTEST_PERIOD_Q6);
    candidate.merit_q12 = candidate.strength_q12 - octaves_down_q8 * OCTAVE_BIAS_Q12 / 256;
    int32_t at = evidence->count;
    for (; at > 0 && evidence->candidates[at - 1].merit_q12 < candidate.merit_q12; at--) {
        if (at < CANDIDATES) evidence->candidates[at] = evidence->candidates[at - 1];
    }
    if (at < CANDIDATES) evidence->candidates[at] = candidate;
    evidence->count = min32(evidence->count + 1, CANDIDATES);
}

/* Interpolates halfway between the lags first: a high voice's peaks are too narrow for a parabola alone. */
static void find_peaks(const pitch_tools *tools, const segment *of, pitch_evidence *evidence) {
    int32_t whole_q12[LONGEST_LAG + LAG_MARGIN + 1], halves_q12[2 * LONGEST_LAG + 2];
    for (int32_t lag = SHORTEST_LAG - LAG_MARGIN; lag <= LONGEST_LAG + LAG_MARGIN; lag++) {
        whole_q12[lag] = correlation_q12(tools, of, lag, window_for(lag));
    }
    for (int32_t lag = SHORTEST_LAG; lag <= LONGEST_LAG; lag++) {
        const int32_t *at = &whole_q12[lag];
        halves_q12[2 * lag] = at[0];
        halves_q12[2 * lag + 1] = (150 * (at[0] + at[1]) - 25 * (at[-1] + at[2]) + 3 * (at[-2] + at[3])) >> 8;
    }
    for (int32_t half = 2 * SHORTEST_LAG + 1; half < 2 * LONGEST_LAG; half++) {
        const int32_t *at = &halves_q12[half];
        if ((at[0] > WEAKEST_PEAK_Q12) & (at[0] > at[-1]) & (at[0] >= at[1])) {
            offer(tools, evidence, peak_at(at, half * 32 * DECIMATION, 32 * DECIMATION));
        }
    }
}

/* Measures a candidate again on another version of the signal, whose samples are step_q6 long. */
static pitch_candidate remeasure(const pitch_tools *tools, const segment *on, int32_t period_q6, int32_t step_q6,
                                 int32_t reach, int32_t window) {
    int32_t values_q12[2 * FINE_REACH + 1], best = reach;
    const int32_t first_lag = (period_q6 + step_q6 / 2) / step_q6 - reach;
    for (int32_t i = 0; i <= 2 * reach; i++) values_q12[i] = correlation_q12(tools, on, first_lag + i, window);
    for (int32_t i = 1; i < 2 * reach; i++) best = values_q12[i] > values_q12[best] ? i : best;
    return peak_at(&values_q12[best], (first_lag + best) * step_q6, step_q6);
}

/* The residual tells periods from formants best, but the plain signal stands further above noise. */
static void sift(const pitch_tools *tools, const segment *plain, pitch_evidence *evidence) {
    segment residual;
    pitch_evidence rough = {.count = 0};
    flatten(tools, plain, &residual);
    find_peaks(tools, &residual, &rough);
    for (pitch_candidate *each = rough.candidates; each < rough.candidates + rough.count; each++) {
        const int32_t step_q6 = 64 * DECIMATION, window = window_for(each->period_q6 / step_q6);
        const int32_t plain_q12 = remeasure(tools, plain, each->period_q6, step_q6, 1, window).strength_q12;
        each->strength_q12 += (plain_q12 - each->strength_q12) * PLAIN_SHARE_Q4 / 16;
        offer(tools, evidence, *each);
    }
}

static void rapt(const pitch_tools *tools, const segment *plain, const int16_t *samples, pitch_evidence *evidence) {
    enum { COUNT = FINE_WINDOW_SAMPLES + LONGEST_PERIOD_Q6 / 64 + 2 * FINE_REACH + 2 };
    int32_t centred[COUNT], sum = 0;
    for (int32_t i = 0; i < COUNT; i++) sum += centred[i] = samples[REACH_SAMPLES - COUNT / 2 + i];
    for (int32_t i = 0; i < COUNT; i++) centred[i] -= sum / COUNT;
    segment full;
    pitch_evidence rough = {.count = 0};
    fill_segment(&full, centred, COUNT, 1);
    find_peaks(tools, plain, &rough);
    for (const pitch_candidate *each = rough.candidates; each < rough.candidates + rough.count; each++) {
        offer(tools, evidence, remeasure(tools, &full, each->period_q6, 64, FINE_REACH, FINE_WINDOW_SAMPLES));
    }
}

void myna_pitch_find_candidates(const pitch_tools *tools, const pitch_signal *signal, pitch_evidence *evidence) {
    segment plain;
    fill_segment(&plain, signal->low_q4, LOW_SAMPLES, 0);
    const int32_t power = energy(&plain, (LOW_SAMPLES - LEVEL_SAMPLES) / 2, LEVEL_SAMPLES) / LEVEL_SAMPLES;
    evidence->measures.low_level_q8 = (int16_t)max32(0, log2_q8(&tools->logs, power) + 512 * (plain.shift - 4));
    evidence->count = 0;
    if (tools->method == MYNA_PITCH_SIFT) {
        sift(tools, &plain, evidence);
    } else {
        rapt(tools, &plain, signal->full, evidence);
    }
}
