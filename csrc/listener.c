/* Runs the grammar's search and the free path side by side, and ends each utterance. */
#include <stdlib.h>

#include "fixed.h"
#include "search.h"

/* Pauses are counted in halves of a frame, so that doubtful frames can count for less. */
enum { WHOLE_FRAME = 2, HALF_FRAME = 1 };

struct myna_listener {
    myna_search *grammar, *free_path;
    myna_endpoint_config config;
    myna_utterance utterance;
    int32_t pause_halves;
    int32_t speech_run_frames;
};

myna_listener *myna_listener_create(myna_search *grammar, myna_search *free_path, const myna_endpoint_config *config) {
    if (grammar == free_path || grammar->unit_count != free_path->unit_count) return NULL;
    if (grammar->config.max_frames != free_path->config.max_frames) return NULL;
    myna_listener *listener = malloc(sizeof *listener);
    if (!listener) return NULL;
    *listener = (myna_listener){.grammar = grammar, .free_path = free_path, .config = *config};
    myna_listener_reset(listener);
    return listener;
}

void myna_listener_destroy(myna_listener *listener) { free(listener); }

static void start_at(myna_listener *listener, int64_t first_frame) {
    listener->utterance = (myna_utterance){.first_frame = first_frame};
    listener->pause_halves = listener->speech_run_frames = 0;
    myna_search_reset(listener->grammar);
    myna_search_reset(listener->free_path);
}

void myna_listener_reset(myna_listener *listener) { start_at(listener, 0); }

const myna_utterance *myna_listener_utterance(const myna_listener *listener) { return &listener->utterance; }

/* The free path says whether this is speech; the noise floor says how far to believe it. Silence that is loud may hide
 * speech, and "speech" at the floor after a pause is the room, which would otherwise hold an utterance open. */
static void judge_frame(myna_listener *listener, int32_t above_floor_q8, int32_t above_silence_q6) {
    myna_utterance *utterance = &listener->utterance;
    if (best_state(listener->free_path)->flags & MYNA_STATE_PAUSE) {
        listener->pause_halves += above_floor_q8 > listener->config.loud_q8 ? HALF_FRAME : WHOLE_FRAME;
        listener->speech_run_frames = 0;
        return;
    }
    if (!utterance->speech_frames++) utterance->speech_start_frame = listener->free_path->frame - 1;
    utterance->above_silence_q6 += above_silence_q6;
    utterance->speech_end_frame = listener->free_path->frame;
    if (++listener->speech_run_frames >= listener->config.least_speech_frames ||
        above_floor_q8 > listener->config.faint_q8) {
        listener->pause_halves = 0;
    }
}

static int32_t patience_frames(const myna_listener *listener) {
    const myna_endpoint_config *config = &listener->config;
    const int32_t flags = best_state(listener->grammar)->flags;
    if (flags & MYNA_STATE_OPENING) return config->stray_pause_frames;
    if (flags & MYNA_STATE_CLOSED) {
        int64_t allowance_q6 = (int64_t)config->well_fitting_cost_q6 * listener->utterance.speech_frames;
        int fits_well = best_score_q6(listener->grammar) + allowance_q6 >= 0;
        return fits_well ? config->closed_pause_frames : config->stray_pause_frames;
    }
    return flags & MYNA_STATE_FINAL ? config->open_pause_frames : config->inner_pause_frames;
}

static int has_spotted(const myna_listener *listener) {
    const myna_state *state = best_state(listener->grammar);
    const int in_gap = (state->flags & MYNA_STATE_PAUSE) || state->unit == MYNA_UNIT_FILLER;
    return listener->config.spotting && in_gap && (state->flags & MYNA_STATE_CLOSED);
}

static myna_ending find_ending(const myna_listener *listener) {
    if (has_spotted(listener)) return MYNA_ENDED_BY_PAUSE;
    if (!listener->speech_run_frames && listener->pause_halves / WHOLE_FRAME >= patience_frames(listener)) {
        return MYNA_ENDED_BY_PAUSE;
    }
    return listener->grammar->frame < listener->grammar->config.max_frames ? MYNA_LISTENING : MYNA_ENDED_BY_CAP;
}

int32_t myna_listener_push(myna_listener *listener, const int16_t *scores_q6, const int16_t *above_floor_q8,
                           int32_t frames) {
    myna_utterance *utterance = &listener->utterance;
    for (int32_t taken = 0; taken < frames; scores_q6 += listener->grammar->unit_count) {
        if (utterance->ending != MYNA_LISTENING) start_at(listener, utterance->first_frame + listener->grammar->frame);
        int32_t free_before_q6 = best_score_q6(listener->free_path);
        myna_search_step(listener->free_path, scores_q6, 0);
        const int32_t free_q6 = saturate16(best_score_q6(listener->free_path) - free_before_q6);
        myna_search_step(listener->grammar, scores_q6, free_q6);
        judge_frame(listener, above_floor_q8[taken++], free_q6 - scores_q6[0]);
        myna_ending ending = find_ending(listener);
        if (ending == MYNA_LISTENING) continue;
        if (utterance->speech_frames >= listener->config.least_speech_frames) {
            utterance->ending = ending;
            return taken;
        }
        start_at(listener, utterance->first_frame + listener->grammar->frame);
    }
    return frames;
}
