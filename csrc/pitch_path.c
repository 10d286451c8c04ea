/* Picks one candidate and a voicing for each frame, by dynamic programming with a fixed delay. */
#include <stdlib.h>

#include "pitch.h"

enum { USUAL_PERIOD_Q6 = 100 * 64, USUAL_OCTAVE_Q8 = 3237 }; /* 160 Hz, for a stream that starts with no candidate */
enum {
    VOICING_CHANGE_Q12 = 1500,
    JUMP_Q12 = 4000, /* for an octave between two voiced frames */
    UNVOICED_JUMP_Q12 = 550,
    FREE_GLIDE_Q8 = 5,        /* octaves a frame */
    UNVOICED_MERIT_SHIFT = 3, /* without a voice, the candidates count for this much less */
};

static pitch_evidence *frame_at(pitch_path *path, int64_t frame) { return &path->frames[frame % PITCH_RING_FRAMES]; }

static int16_t to_hz_q5(int32_t period_q6) { return (int16_t)(MYNA_SAMPLE_RATE_HZ * 64 * 32 / period_q6); }

/* State 2 * i + 1 is candidate i voiced, and state 2 * i is the same unvoiced. */
static void extend(const pitch_path *path, const pitch_evidence *before, int32_t octave_q8, int32_t *costs_q12,
                   uint8_t *came_from) {
    int32_t keys[2] = {INT32_MAX, INT32_MAX}; /* a cost, with its state in the low bits */
    for (int32_t i = 0; i < before->count; i++) {
        const int32_t jump_q8 = max32(0, abs(octave_q8 - before->candidates[i].octave_q8) - FREE_GLIDE_Q8);
        const int32_t loose_q12 = jump_q8 * UNVOICED_JUMP_Q12 >> 8, tight_q12 = jump_q8 * JUMP_Q12 >> 8;
        const int32_t unvoiced = (path->costs_q12[2 * i] + loose_q12) * 16 + 2 * i;
        const int32_t voiced = path->costs_q12[2 * i + 1] * 16 + 2 * i + 1;
        keys[0] = min32(keys[0], min32(unvoiced, voiced + (loose_q12 + VOICING_CHANGE_Q12) * 16));
        keys[1] = min32(keys[1], min32(unvoiced + VOICING_CHANGE_Q12 * 16, voiced + tight_q12 * 16));
    }
    for (int voiced = 0; voiced < 2; voiced++) {
        costs_q12[voiced] = keys[voiced] >> 4;
        came_from[voiced] = keys[voiced] & 15;
    }
}

int myna_pitch_path_step(pitch_path *path, const pitch_evidence *evidence, myna_pitch_frame *settled) {
    pitch_evidence *now = frame_at(path, path->frames_in);
    const pitch_evidence *before = path->frames_in ? frame_at(path, path->frames_in - 1) : NULL;
    *now = *evidence;
    if (!now->count) {
        const pitch_candidate usual = {.period_q6 = USUAL_PERIOD_Q6, .octave_q8 = USUAL_OCTAVE_Q8};
        const pitch_candidate *held = before ? &before->candidates[path->best_state / 2] : &usual;
        now->candidates[now->count++] = (pitch_candidate){held->period_q6, held->octave_q8, 0, 0};
    }
    int32_t costs_q12[2 * CANDIDATES] = {0}, best = 0;
    for (int32_t i = 0; i < now->count; i++) {
        const pitch_candidate *candidate = &now->candidates[i];
        uint8_t *came_from = &path->came_from[path->frames_in % PITCH_RING_FRAMES][2 * i];
        if (before) extend(path, before, candidate->octave_q8, &costs_q12[2 * i], came_from);
        const int32_t behind_q12 = now->candidates[0].merit_q12 - candidate->merit_q12;
        costs_q12[2 * i] += (behind_q12 >> UNVOICED_MERIT_SHIFT) - now->unvoiced_merit_q12;
        costs_q12[2 * i + 1] -= candidate->merit_q12;
    }
    for (int32_t state = 1; state < 2 * now->count; state++) best = costs_q12[state] < costs_q12[best] ? state : best;
    for (int32_t state = 0; state < 2 * now->count; state++)
        path->costs_q12[state] = costs_q12[state] - costs_q12[best];
    path->best_state = best;
    return ++path->frames_in - path->frames_out > PATH_DELAY_FRAMES && myna_pitch_path_settle(path, settled);
}

int myna_pitch_path_settle(pitch_path *path, myna_pitch_frame *settled) {
    if (path->frames_out == path->frames_in) return 0;
    int32_t state = path->best_state;
    for (int64_t frame = path->frames_in - 1; frame > path->frames_out; frame--) {
        state = path->came_from[(uint64_t)frame % PITCH_RING_FRAMES][state];
    }
    const pitch_evidence *evidence = frame_at(path, path->frames_out++);
    *settled = evidence->measures;
    settled->contour_hz_q5 = to_hz_q5(evidence->candidates[state / 2].period_q6);
    settled->voiced = (int16_t)(state % 2);
    settled->strength_q12 = (int16_t)evidence->candidates[state / 2].strength_q12;
    settled->local_hz_q5 = to_hz_q5(evidence->candidates[0].period_q6);
    return 1;
}
