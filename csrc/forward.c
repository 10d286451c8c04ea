/* The forward and backward passes over all paths of a search's graph, for Forward scoring and Baum-Welch training.
 * Each frame's values are kept relative to their highest, so no length of input overflows. */
#include <stdlib.h>

#include "log_add.h"
#include "search.h"

enum { NEVER_Q8 = -(1 << 28), HOPELESS_Q8 = NEVER_Q8 / 2 };

struct myna_trellis {
    const myna_search *search;
    int32_t state_count;
    int32_t *earlier_q8, *later_q8;
    log_add_table logs;
};

myna_trellis *myna_trellis_create(const myna_search *search) {
    myna_trellis *trellis = search->uses_filler ? NULL : malloc(sizeof *trellis);
    if (!trellis) return NULL;
    const size_t states = (size_t)search->state_count;
    *trellis = (myna_trellis){.search = search, .state_count = search->state_count};
    trellis->earlier_q8 = calloc(2 * states, sizeof *trellis->earlier_q8);
    if (!trellis->earlier_q8) return free(trellis), NULL;
    trellis->later_q8 = trellis->earlier_q8 + states;
    fill_log_add_table(&trellis->logs);
    return trellis;
}

void myna_trellis_destroy(myna_trellis *trellis) {
    if (trellis) free(trellis->earlier_q8);
    free(trellis);
}

/* Adds each state's score for one frame, and returns what was taken out to bring the highest to 0. */
static int32_t emit(const myna_trellis *trellis, const int16_t *scores_q6, int32_t *values_q8) {
    int32_t highest_q8 = HOPELESS_Q8;
    for (int32_t i = 0; i < trellis->state_count; i++) {
        values_q8[i] += 4 * scores_q6[trellis->search->states[i].unit];
        highest_q8 = max32(highest_q8, values_q8[i]);
    }
    for (int32_t i = 0; i < trellis->state_count; i++) {
        values_q8[i] = values_q8[i] <= HOPELESS_Q8 ? NEVER_Q8 : max32(NEVER_Q8, values_q8[i] - highest_q8);
    }
    return highest_q8;
}

static void spread(const myna_trellis *trellis, int32_t state, int32_t value_q8, int starting, int32_t *to_q8) {
    const myna_search *search = trellis->search;
    for (int32_t at = search->states[state].first_arc; at < search->states[state + 1].first_arc; at++) {
        const myna_arc *arc = &search->arcs[at];
        if (arc->target == state && !starting) continue; /* staying is counted already */
        to_q8[arc->target] = log_add_q8(&trellis->logs, to_q8[arc->target], value_q8 - 4 * arc->cost_q6);
    }
}

static int is_final(const myna_trellis *trellis, int32_t state) {
    return trellis->search->states[state].flags & MYNA_STATE_FINAL;
}

int64_t myna_trellis_forward(myna_trellis *trellis, const int16_t *scores_q6, int32_t frames, int32_t *cells_q8) {
    const int32_t states = trellis->state_count;
    int64_t total_q8 = 0;
    int32_t *row_q8 = cells_q8, ending_q8 = NEVER_Q8;
    for (int32_t frame = 0; frame < frames; frame++, row_q8 += states, scores_q6 += trellis->search->unit_count) {
        for (int32_t i = 0; i < states; i++) row_q8[i] = frame ? row_q8[i - states] : NEVER_Q8;
        if (!frame) spread(trellis, 0, 0, 1, row_q8);
        for (int32_t i = 0; frame && i < states; i++) {
            if (row_q8[i - states] > NEVER_Q8) spread(trellis, i, row_q8[i - states], 0, row_q8);
        }
        total_q8 += emit(trellis, scores_q6, row_q8);
    }
    for (int32_t i = 0; frames > 0 && i < states; i++) {
        if (is_final(trellis, i)) ending_q8 = log_add_q8(&trellis->logs, ending_q8, row_q8[i - states]);
    }
    return ending_q8 <= HOPELESS_Q8 ? MYNA_NO_PATH : (total_q8 + ending_q8) / 4;
}

void myna_trellis_backward(myna_trellis *trellis, const int16_t *scores_q6, int32_t frames, int32_t *cells_q8) {
    const myna_search *search = trellis->search;
    const int32_t states = trellis->state_count;
    int32_t *onward_q8 = trellis->earlier_q8, *later_q8 = trellis->later_q8;
    for (int32_t i = 0; i < states; i++) onward_q8[i] = is_final(trellis, i) ? 0 : NEVER_Q8;
    for (int32_t frame = frames - 1; frame >= 0; frame--) {
        int32_t *row_q8 = cells_q8 + (int64_t)frame * states, sum_q8 = 2 * NEVER_Q8;
        for (int32_t i = 0; i < states; i++) sum_q8 = log_add_q8(&trellis->logs, sum_q8, row_q8[i] += onward_q8[i]);
        for (int32_t i = 0; i < states; i++) {
            row_q8[i] -= sum_q8;
            later_q8[i] = onward_q8[i];
        }
        emit(trellis, scores_q6 + (int64_t)frame * search->unit_count, later_q8);
        for (int32_t i = 0; i < states; i++) {
            onward_q8[i] = later_q8[i];
            for (int32_t at = search->states[i].first_arc; at < search->states[i + 1].first_arc; at++) {
                const myna_arc *arc = &search->arcs[at];
                if (arc->target == i) continue;
                onward_q8[i] = log_add_q8(&trellis->logs, onward_q8[i], later_q8[arc->target] - 4 * arc->cost_q6);
            }
        }
    }
}
