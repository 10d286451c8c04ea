/* Scores frames against diagonal Gaussian mixtures, eight components at a time. */
#include <stdlib.h>
#include <string.h>

#include "fixed.h"
#include "kernels.h"

enum {
    MAX_COMPONENTS = 1 << 18,
    /* A gap is then at most 6144, and the squares of MYNA_MAX_FEATURES of them sum to less than 2^31. */
    WIDEST_Q8 = 12 * 256,
    NEVER_Q8 = -(1 << 30),
    LOWEST_SCORE_Q6 = -16000,
    SHARE_STEP_BITS = 1,
    SHARE_STEPS = 1024,
    LN2_Q12 = 2839,
};

struct myna_mixtures {
    const myna_kernels *kernels;
    int32_t width, pairs, unit_count, blocks, scale_q12;
    gaussian_pairs *gaussians; /* `pairs` of them for each block of components */
    int32_t *constants_q8, *unit_ends;
    int32_t *distances_q10, *units_q8; /* scratch */
    uint16_t shares_q15[SHARE_STEPS];  /* of a component, by how far it lies below the best; the last is 0 */
    log2_table logs;
};

static int valid_mixtures(const myna_mixture_set *set) {
    if (set->width < 1 || set->width > MYNA_MAX_FEATURES || set->unit_count < 1) return 0;
    if (set->component_count > MAX_COMPONENTS || !(set->scale > 0 && set->scale <= 1)) return 0;
    for (int32_t unit = 0; unit < set->unit_count; unit++) {
        if (set->unit_ends[unit] <= (unit ? set->unit_ends[unit - 1] : 0)) return 0;
    }
    if (set->unit_ends[set->unit_count - 1] != set->component_count) return 0;
    for (int32_t i = 0; i < set->component_count * set->width; i++) {
        if (!(fabsf(set->means[i]) <= WIDEST_Q8 / 256 && set->variances[i] > 1.0f / 64)) return 0;
        if (!(set->variances[i] < 1e4f && set->weights[i / set->width] > 0 && set->weights[i / set->width] <= 1)) {
            return 0;
        }
    }
    return 1;
}

static void quantise(myna_mixtures *mixtures, const myna_mixture_set *set, int32_t component) {
    double constant = log(set->weights[component]);
    for (int32_t d = 0; d < set->width; d++) {
        const double variance = set->variances[component * set->width + d];
        gaussian_pairs *pairs = &mixtures->gaussians[component / LANES * mixtures->pairs + d / 2];
        pairs->means_q8[component % LANES * 2 + d % 2] = (int16_t)lround(256 * set->means[component * set->width + d]);
        pairs->precisions_q12[component % LANES * 2 + d % 2] = (int16_t)(4096 / sqrt(variance));
        constant -= log(variance) / 2;
    }
    mixtures->constants_q8[component] = (int32_t)lround(256 * constant);
}

myna_mixtures *myna_mixtures_create(const myna_mixture_set *set, myna_simd simd) {
    const myna_kernels *kernels = myna_kernels_for(simd);
    myna_mixtures *mixtures = kernels && valid_mixtures(set) ? malloc(sizeof *mixtures) : NULL;
    if (!mixtures) return NULL;
    const int32_t pairs = (set->width + 1) / 2, blocks = (set->component_count + LANES - 1) / LANES;
    *mixtures = (myna_mixtures){
        .kernels = kernels,
        .width = set->width,
        .pairs = pairs,
        .unit_count = set->unit_count,
        .blocks = blocks,
        .scale_q12 = (int32_t)lround(4096 * set->scale),
        .gaussians = calloc((size_t)(blocks * pairs), sizeof(gaussian_pairs)),
        .constants_q8 = calloc((size_t)set->component_count, sizeof(int32_t)),
        .unit_ends = calloc((size_t)set->unit_count, sizeof(int32_t)),
        .distances_q10 = calloc((size_t)blocks * LANES, sizeof(int32_t)),
        .units_q8 = calloc((size_t)set->unit_count, sizeof(int32_t)),
    };
    if (!mixtures->gaussians || !mixtures->constants_q8 || !mixtures->unit_ends || !mixtures->distances_q10 ||
        !mixtures->units_q8) {
        myna_mixtures_destroy(mixtures);
        return NULL;
    }
    memcpy(mixtures->unit_ends, set->unit_ends, (size_t)set->unit_count * sizeof(int32_t));
    for (int32_t component = 0; component < set->component_count; component++) quantise(mixtures, set, component);
    for (int step = 0; step < SHARE_STEPS - 1; step++) {
        mixtures->shares_q15[step] = (uint16_t)lround(32768 * exp(-(step << SHARE_STEP_BITS) / 256.0));
    }
    fill_log2_table(&mixtures->logs);
    return mixtures;
}

void myna_mixtures_destroy(myna_mixtures *mixtures) {
    if (!mixtures) return;
    void *blocks[] = {mixtures->gaussians,     mixtures->constants_q8, mixtures->unit_ends,
                      mixtures->distances_q10, mixtures->units_q8,     mixtures};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) free(blocks[i]);
}

/* Adds shares of the best component, which unlike a chain of log additions need not wait for each other. */
static int32_t sum_components_q8(const myna_mixtures *mixtures, int32_t first, int32_t end) {
    const int32_t *constants_q8 = mixtures->constants_q8, *distances_q10 = mixtures->distances_q10;
    int32_t best_q8 = NEVER_Q8;
    int64_t sum_q15 = 0;
    for (int32_t at = first; at < end; at++) best_q8 = max32(best_q8, constants_q8[at] - (distances_q10[at] >> 3));
    if (end - first == 1) return best_q8;
    for (int32_t at = first; at < end; at++) {
        const int32_t below_q8 = best_q8 - constants_q8[at] + (distances_q10[at] >> 3);
        sum_q15 += mixtures->shares_q15[min32(below_q8 >> SHARE_STEP_BITS, SHARE_STEPS - 1)];
    }
    return best_q8 + round_shift((log2_q8(&mixtures->logs, sum_q15) - 15 * 256) * LN2_Q12, 12);
}

/* Returns the highest. */
static int32_t score_units(myna_mixtures *mixtures, const int16_t *frame_q8, const uint8_t *wanted) {
    int32_t highest_q8 = NEVER_Q8, measured_blocks = 0;
    for (int32_t unit = 0, first = 0; unit < mixtures->unit_count; first = mixtures->unit_ends[unit++]) {
        const int32_t end = mixtures->unit_ends[unit], block = max32(measured_blocks, first / LANES);
        mixtures->units_q8[unit] = NEVER_Q8;
        if (wanted && !wanted[unit]) continue;
        measured_blocks = wanted ? (end + LANES - 1) / LANES : mixtures->blocks;
        if (block < measured_blocks) {
            mixtures->kernels->distances(frame_q8, mixtures->gaussians + block * mixtures->pairs, mixtures->pairs,
                                         measured_blocks - block, mixtures->distances_q10 + block * LANES);
        }
        highest_q8 = max32(highest_q8, mixtures->units_q8[unit] = sum_components_q8(mixtures, first, end));
    }
    return highest_q8;
}

void myna_mixtures_score(myna_mixtures *mixtures, const int16_t *features_q8, int64_t frames, const uint8_t *wanted,
                         int16_t *scores_q6) {
    int16_t frame_q8[MYNA_MAX_FEATURES] = {0};
    for (int64_t frame = 0; frame < frames; frame++) {
        for (int32_t d = 0; d < mixtures->width; d++) {
            frame_q8[d] = (int16_t)clamp32(*features_q8++, -WIDEST_Q8, WIDEST_Q8);
        }
        const int32_t highest_q8 = score_units(mixtures, frame_q8, wanted);
        for (int32_t unit = 0; unit < mixtures->unit_count; unit++) {
            const int32_t below_q8 = min32(highest_q8 - mixtures->units_q8[unit], 1 << 18);
            *scores_q6++ = (int16_t)max32(LOWEST_SCORE_Q6, -round_shift(below_q8 * mixtures->scale_q12, 14));
        }
    }
}
