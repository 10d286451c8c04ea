/* The search's own data, shared by its files. */
#ifndef MYNA_SEARCH_H
#define MYNA_SEARCH_H
#include "myna.h"

enum { NO_RECORD = -1 };

/* One hypothesis. A frame moves its score by less than 2^17, so MYNA_MAX_SEARCH_FRAMES of them fit in 32 bits. */
typedef struct {
    int32_t score_q6;
    int32_t record;      /* its newest span that is on record */
    uint32_t words_hash; /* of its words so far */
    int32_t label;       /* of the arc just taken; it goes on record only if the token survives the frame */
} token;

typedef struct {
    int32_t state;
    int32_t token_count;
    int32_t emission_q6; /* the state's score in the newest frame */
} active_state;

/* The states alive in one frame, each with room for nbest tokens, best first. */
typedef struct {
    active_state *states;
    token *tokens;
    int32_t count;
    int32_t best; /* index into states */
} frontier;

typedef struct {
    myna_span span;
    int32_t previous; /* always a lower index */
    int32_t moved_to; /* scratch for compaction */
} record;

struct myna_search {
    myna_search_config config;
    myna_state *states; /* with one more at the end, which closes the last state's arcs */
    myna_arc *arcs;
    int32_t state_count, unit_count;
    int32_t *position; /* of each state in the frontier being built; stale unless that entry names the state */
    frontier now, next;
    record *records;
    int32_t record_count, record_capacity;
    int32_t frame;
    int uses_filler;
};

static inline int within(int32_t value, int32_t lowest, int32_t highest) {
    return value >= lowest && value <= highest;
}

static inline token *tokens_at(const myna_search *search, const frontier *of, int32_t index) {
    return of->tokens + (int64_t)index * search->config.nbest;
}

static inline int32_t best_score_q6(const myna_search *search) {
    return tokens_at(search, &search->now, search->now.best)->score_q6;
}

static inline const myna_state *best_state(const myna_search *search) {
    return &search->states[search->now.states[search->now.best].state];
}

/* The span that a token's pending label closes. */
static inline myna_span pending_span(const myna_search *search, const token *of, const active_state *in) {
    return (myna_span){of->label, search->frame - 1, of->score_q6 - in->emission_q6};
}

/* Takes one frame, with baseline_q6 (within the range of int16) subtracted from its scores. The caller minds
 * max_frames. */
void myna_search_step(myna_search *search, const int16_t *scores_q6, int32_t baseline_q6);

/* Puts the pending labels of the live tokens on record. Drops the worst states if the records cannot hold them all. */
void myna_history_commit(myna_search *search);

#endif
