/* What the stages of the pitch tracker hand to each other. */
#ifndef MYNA_PITCH_H
#define MYNA_PITCH_H
#include "fixed.h"
#include "kernels.h"
#include "noise_floor.h"

enum {
    DECIMATION = 4,
    REACH_SAMPLES = 440, /* either side of a frame's centre */
    LOW_SAMPLES = 208,   /* the same stretch after decimation */
    CANDIDATES = 5,
    VOICING_DELAY_FRAMES = 20,
    PATH_DELAY_FRAMES = 8,
    PITCH_RING_FRAMES = 32,
    ONE_Q12 = 4096,
};

/* The signal around one frame's centre. */
typedef struct {
    int16_t full[2 * REACH_SAMPLES];
    int32_t low_q4[LOW_SAMPLES]; /* 4 kHz, band-passed */
} pitch_signal;

typedef struct {
    int32_t period_q6; /* in samples at the full rate */
    int32_t octave_q8; /* log2 of the period */
    int32_t strength_q12;
    int32_t merit_q12; /* strength, less a bias against multiples of the true period */
} pitch_candidate;

typedef struct {
    pitch_candidate candidates[CANDIDATES]; /* best first */
    int32_t count;
    int32_t unvoiced_merit_q12; /* what a candidate has to beat */
    myna_pitch_frame measures;
} pitch_evidence;

typedef struct {
    const myna_kernels *kernels;
    myna_pitch_method method;
    log2_table logs;
    int16_t halving_q15[512]; /* 2^(-i / 512) */
} pitch_tools;

/* Fills in the candidates, of which there may be none, and the low level. */
void myna_pitch_find_candidates(const pitch_tools *tools, const pitch_signal *signal, pitch_evidence *evidence);

typedef struct {
    pitch_evidence frames[PITCH_RING_FRAMES];
    noise_floor floor;
    int32_t floor_q8, peak_q8;
    int32_t usual_octave_q16, range_frames; /* the speaker's mean period, and how many frames it rests on */
    int32_t range_level_q8;                 /* the peak of those frames */
    int64_t frames_in, frames_out;
} pitch_voicing;

void myna_pitch_voicing_take(pitch_voicing *voicing, const pitch_evidence *evidence);
/* Gives the oldest frame not yet weighed, with its merits final. Wait VOICING_DELAY_FRAMES, so that the noise before a
 * word is judged against that word. */
const pitch_evidence *myna_pitch_voicing_weigh(pitch_voicing *voicing);

/* Each candidate is two states, voiced and not, so that the contour runs on where there is no voice. */
typedef struct {
    pitch_evidence frames[PITCH_RING_FRAMES];
    uint8_t came_from[PITCH_RING_FRAMES][2 * CANDIDATES];
    int32_t costs_q12[2 * CANDIDATES];
    int32_t best_state;
    int64_t frames_in, frames_out;
} pitch_path;

/* Takes a frame. Returns 1 if that settled the frame PATH_DELAY_FRAMES before it, which is then written. */
int myna_pitch_path_step(pitch_path *path, const pitch_evidence *evidence, myna_pitch_frame *settled);
/* Settles the oldest open frame on the best path so far. Returns 0 if none is open. */
int myna_pitch_path_settle(pitch_path *path, myna_pitch_frame *settled);

#endif
