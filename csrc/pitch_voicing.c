/* Weighs a frame's candidates against the frames around it, before the path search sees them.
 *
 * Periodicity alone cannot tell the speaker from hum, an echo or a voice across the room; level and range can. */
#include <stdlib.h>

#include "pitch.h"

enum {
    SMOOTHING_FRAMES = 4,
    RANGE_MEMORY_FRAMES = 100,
    RANGE_SETTLING_FRAMES = 20,
    NEW_SPEAKER_Q8 = 400,
    BIAS_REFUND_Q4 = 12,
    CLEAR_VOICE_Q12 = 2900,
    /* Levels are log2 of power, so 256 is 3 dB. A cost is correlation for each such step, crossing or octave. */
    NEAR_PEAK_Q8 = 700,
    THRESHOLD_Q12 = 1200,
    PEAK_FALL_Q8 = 2, /* each frame */
    QUIET_FROM_Q8 = 100,
    QUIET_COST_Q12 = 300,
    NEAR_FLOOR_Q8 = 800,
    NEAR_FLOOR_COST_Q12 = 600,
    RISING_COST_Q12 = 100,
    STEEPEST_RISE_Q8 = 1500,
    HISS_FROM_CROSSINGS = 20,
    HISS_COST_Q12 = 12,
    RANGE_OCTAVES_Q8 = 128, /* either side of the usual pitch */
    OUT_OF_RANGE_COST_Q12 = 1500,
};

/* The stream's first and last frames stand in for those beyond them. */
static int32_t level_q8(const pitch_voicing *voicing, int64_t frame) {
    frame = frame < 0 ? 0 : frame < voicing->frames_in ? frame : voicing->frames_in - 1;
    return voicing->frames[(uint64_t)frame % PITCH_RING_FRAMES].measures.low_level_q8;
}

void myna_pitch_voicing_take(pitch_voicing *voicing, const pitch_evidence *evidence) {
    if (!voicing->frames_in) reset_floor(&voicing->floor);
    voicing->frames[voicing->frames_in++ % PITCH_RING_FRAMES] = *evidence;
    int32_t recent_q8 = 0;
    for (int back = 1; back <= SMOOTHING_FRAMES; back++)
        recent_q8 = max32(recent_q8, level_q8(voicing, voicing->frames_in - back));
    voicing->floor_q8 = recent_q8 - level_above_floor_q8(&voicing->floor, recent_q8);
    /* A voice much louder than the one whose range was learned is another speaker's. */
    if (evidence->measures.low_level_q8 > voicing->range_level_q8 + NEW_SPEAKER_Q8) voicing->range_frames = 0;
    voicing->peak_q8 = max32(evidence->measures.low_level_q8, voicing->peak_q8 - PEAK_FALL_Q8);

    const int near_peak = evidence->measures.low_level_q8 > voicing->peak_q8 - NEAR_PEAK_Q8;
    const int above_floor = evidence->measures.low_level_q8 > voicing->floor_q8 + NEAR_FLOOR_Q8;
    if (evidence->count && evidence->candidates[0].strength_q12 > CLEAR_VOICE_Q12 && near_peak && above_floor) {
        voicing->range_level_q8 = voicing->range_frames ? max32(voicing->range_level_q8, voicing->peak_q8) : voicing->peak_q8;
        voicing->range_frames = min32(voicing->range_frames + 1, RANGE_MEMORY_FRAMES);
        voicing->usual_octave_q16 +=
            (evidence->candidates[0].octave_q8 * 256 - voicing->usual_octave_q16) / voicing->range_frames;
    }
}

/* The floor's share is bounded, so that a clean held tone, which is its own floor, is still voiced. */
static int32_t unvoiced_merit_q12(const pitch_voicing *voicing, int64_t frame, int32_t zero_crossings) {
    /* The folds go on vibrating for a moment after the level has dropped. */
    const int32_t held_q8 = max32(level_q8(voicing, frame), level_q8(voicing, frame - 1));
    const int32_t quiet_q8 = max32(0, voicing->peak_q8 - held_q8 - QUIET_FROM_Q8);
    const int32_t near_floor_q8 = clamp32(voicing->floor_q8 + NEAR_FLOOR_Q8 - held_q8, 0, NEAR_FLOOR_Q8);
    const int32_t rising_q8 = clamp32(level_q8(voicing, frame + 1) - held_q8, 0, STEEPEST_RISE_Q8);
    const int32_t costs_q20 =
        quiet_q8 * QUIET_COST_Q12 + near_floor_q8 * NEAR_FLOOR_COST_Q12 + rising_q8 * RISING_COST_Q12;
    return THRESHOLD_Q12 + costs_q20 / 256 + max32(0, zero_crossings - HISS_FROM_CROSSINGS) * HISS_COST_Q12;
}

const pitch_evidence *myna_pitch_voicing_weigh(pitch_voicing *voicing) {
    const int64_t frame = voicing->frames_out++;
    pitch_evidence *evidence = &voicing->frames[frame % PITCH_RING_FRAMES];
    evidence->unvoiced_merit_q12 = unvoiced_merit_q12(voicing, frame, evidence->measures.zero_crossings);
    /* The bias against long periods is for choosing among candidates. In full it would unvoice low speakers. */
    const int32_t bias_q12 = evidence->count ? evidence->candidates->strength_q12 - evidence->candidates->merit_q12 : 0;
    evidence->unvoiced_merit_q12 -= bias_q12 * BIAS_REFUND_Q4 / 16;
    const int32_t cost_q12 =
        OUT_OF_RANGE_COST_Q12 * min32(voicing->range_frames, RANGE_SETTLING_FRAMES) / RANGE_SETTLING_FRAMES;
    for (pitch_candidate *each = evidence->candidates; each < evidence->candidates + evidence->count; each++) {
        const int32_t outside_q8 = abs(each->octave_q8 - voicing->usual_octave_q16 / 256) - RANGE_OCTAVES_Q8;
        each->merit_q12 -= clamp32(outside_q8, 0, 256) * cost_q12 / 256;
    }
    return evidence;
}
