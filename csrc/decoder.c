/* Runs the grammar's search and the free path side by side, and ends each utterance. */
#include <stdlib.h>

#include "fixed.h"
#include "search.h"

/* Pauses are counted in halves of a frame, so that doubtful frames can count for less. */
enum { WHOLE_FRAME = 2, HALF_FRAME = 1 };

struct myna_decoder {
    myna_search *grammar, *free_path;
    myna_endpoint_config config;
    myna_utterance utterance;
    int32_t pause_halves, longest_pause_halves; /* the longest is of those inside the speech */
    int32_t speech_run_frames;
    int asked; /* about this pause */
};

myna_decoder *myna_decoder_create(myna_search *grammar, myna_search *free_path, const myna_endpoint_config *config) {
    if (grammar == free_path || grammar->unit_count != free_path->unit_count) return NULL;
    if (grammar->config.max_frames != free_path->config.max_frames) return NULL;
    myna_decoder *decoder = malloc(sizeof *decoder);
    if (!decoder) return NULL;
    *decoder = (myna_decoder){.grammar = grammar, .free_path = free_path, .config = *config};
    myna_decoder_reset(decoder);
    return decoder;
}

void myna_decoder_destroy(myna_decoder *decoder) { free(decoder); }

static void start_at(myna_decoder *decoder, int64_t first_frame) {
    decoder->utterance = (myna_utterance){.first_frame = first_frame};
    decoder->pause_halves = decoder->longest_pause_halves = decoder->speech_run_frames = decoder->asked = 0;
    myna_search_reset(decoder->grammar);
    myna_search_reset(decoder->free_path);
}

void myna_decoder_reset(myna_decoder *decoder) { start_at(decoder, 0); }

const myna_utterance *myna_decoder_utterance(const myna_decoder *decoder) { return &decoder->utterance; }

/* The free path says whether this is speech; the noise floor says how far to believe it. Silence that is loud may hide
 * speech, and "speech" at the floor after a pause is the room, which would otherwise hold an utterance open. */
static void judge_frame(myna_decoder *decoder, int32_t above_floor_q8, int32_t above_silence_q6) {
    myna_utterance *utterance = &decoder->utterance;
    if (best_state(decoder->free_path)->flags & MYNA_STATE_PAUSE) {
        decoder->pause_halves += above_floor_q8 > decoder->config.loud_q8 ? HALF_FRAME : WHOLE_FRAME;
        decoder->speech_run_frames = 0;
        return;
    }
    if (!utterance->speech_frames++) utterance->speech_start_frame = decoder->free_path->frame - 1;
    utterance->above_silence_q6 += above_silence_q6;
    utterance->speech_end_frame = decoder->free_path->frame;
    if (++decoder->speech_run_frames >= decoder->config.least_speech_frames ||
        above_floor_q8 > decoder->config.faint_q8) {
        if (utterance->speech_frames > decoder->config.least_speech_frames) {
            decoder->longest_pause_halves = max32(decoder->longest_pause_halves, decoder->pause_halves);
        }
        decoder->pause_halves = decoder->asked = 0;
    }
}

static int32_t patience_frames(const myna_decoder *decoder) {
    const myna_endpoint_config *config = &decoder->config;
    const int32_t flags = best_state(decoder->grammar)->flags;
    if (flags & MYNA_STATE_OPENING) return config->stray_pause_frames;
    if (flags & MYNA_STATE_CLOSED) {
        int64_t allowance_q6 = (int64_t)config->well_fitting_cost_q6 * decoder->utterance.speech_frames;
        int fits_well = best_score_q6(decoder->grammar) + allowance_q6 >= 0;
        /* Whoever has paused between words, as in reading out digits, may do so again before one too many. */
        int32_t usual_frames = min32(2 * decoder->longest_pause_halves / WHOLE_FRAME, config->falling_pause_frames);
        return fits_well ? max32(config->closed_pause_frames, usual_frames) : config->stray_pause_frames;
    }
    return flags & MYNA_STATE_FINAL ? config->open_pause_frames : config->inner_pause_frames;
}

static int has_spotted(const myna_decoder *decoder) {
    const myna_state *state = best_state(decoder->grammar);
    const int in_gap = (state->flags & MYNA_STATE_PAUSE) || state->unit == MYNA_UNIT_FILLER;
    return decoder->config.spotting && in_gap && (state->flags & MYNA_STATE_CLOSED);
}

static int has_paused(const myna_decoder *decoder, int32_t frames) {
    return !decoder->speech_run_frames && decoder->pause_halves / WHOLE_FRAME >= frames;
}

static myna_ending find_ending(const myna_decoder *decoder) {
    if (has_spotted(decoder) || has_paused(decoder, patience_frames(decoder))) return MYNA_ENDED_BY_PAUSE;
    if (decoder->grammar->frame >= decoder->grammar->config.max_frames) return MYNA_ENDED_BY_CAP;
    const int32_t place = best_state(decoder->grammar)->flags & (MYNA_STATE_FINAL | MYNA_STATE_CLOSED);
    const int spoken = decoder->utterance.speech_frames >= decoder->config.least_speech_frames;
    if (place != MYNA_STATE_FINAL || !spoken || decoder->asked) return MYNA_LISTENING;
    return has_paused(decoder, decoder->config.falling_pause_frames) ? MYNA_PAUSED : MYNA_LISTENING;
}

void myna_decoder_end(myna_decoder *decoder) {
    if (decoder->utterance.ending == MYNA_PAUSED) decoder->utterance.ending = MYNA_ENDED_BY_PAUSE;
}

int32_t myna_decoder_push(myna_decoder *decoder, const int16_t *scores_q6, const int16_t *above_floor_q8,
                           int32_t frames) {
    myna_utterance *utterance = &decoder->utterance;
    for (int32_t taken = 0; taken < frames; scores_q6 += decoder->grammar->unit_count) {
        if (utterance->ending == MYNA_PAUSED) utterance->ending = MYNA_LISTENING, decoder->asked = 1;
        if (utterance->ending != MYNA_LISTENING) start_at(decoder, utterance->first_frame + decoder->grammar->frame);
        int32_t free_before_q6 = best_score_q6(decoder->free_path);
        myna_search_step(decoder->free_path, scores_q6, 0);
        const int32_t free_q6 = saturate16(best_score_q6(decoder->free_path) - free_before_q6);
        myna_search_step(decoder->grammar, scores_q6, free_q6);
        judge_frame(decoder, above_floor_q8[taken++], free_q6 - scores_q6[0]);
        myna_ending ending = find_ending(decoder);
        if (ending == MYNA_LISTENING) continue;
        if (utterance->speech_frames >= decoder->config.least_speech_frames) {
            utterance->ending = ending;
            return taken;
        }
        start_at(decoder, utterance->first_frame + decoder->grammar->frame);
    }
    return frames;
}
