/* Token-passing Viterbi beam search. Each state keeps its best few different word sequences, which gives the n-best. */
#include "search.h"

#include <stdlib.h>
#include <string.h>

#include "fixed.h"

enum {
    MAX_ACTIVE = 1 << 16,
    MAX_BEAM_Q6 = 1 << 20,
    HISTOGRAM_BINS = 128,
};

static int valid_config(const myna_search_config *config) {
    return within(config->beam_q6, 1, MAX_BEAM_Q6) && within(config->max_active, 1, MAX_ACTIVE) &&
           within(config->max_frames, 1, MYNA_MAX_SEARCH_FRAMES) && within(config->nbest, 1, MYNA_MAX_NBEST) &&
           within(config->nbest_beam_q6, 0, MAX_BEAM_Q6) && within(config->filler_cost_q6, 0, INT16_MAX);
}

static int valid_graph(const myna_graph *graph) {
    if (!within(graph->state_count, 1, MYNA_MAX_STATES) || !within(graph->arc_count, 1, MYNA_MAX_ARCS)) return 0;
    if (graph->unit_count < 1 || graph->states[0].first_arc != 0) return 0;
    for (int32_t i = 0; i < graph->state_count; i++) {
        const myna_state *state = &graph->states[i];
        int32_t lowest_arc = i ? max32(1, state[-1].first_arc) : 0; /* state 0 needs an arc to start with */
        if (!within(state->unit, MYNA_UNIT_FILLER, graph->unit_count - 1)) return 0;
        if (!within(state->first_arc, lowest_arc, graph->arc_count)) return 0;
    }
    for (int32_t i = 0; i < graph->arc_count; i++) {
        const myna_arc *arc = &graph->arcs[i];
        if (!within(arc->target, 0, graph->state_count - 1) || !within(arc->cost_q6, 0, INT16_MAX)) return 0;
    }
    return 1;
}

static int allocate_frontier(frontier *of, size_t states, size_t nbest) {
    of->states = calloc(states, sizeof *of->states);
    of->tokens = calloc(states * nbest, sizeof *of->tokens);
    return of->states && of->tokens;
}

myna_search *myna_search_create(const myna_graph *graph, const myna_search_config *config) {
    if (!valid_config(config) || !valid_graph(graph)) return NULL;
    myna_search *search = calloc(1, sizeof *search);
    if (!search) return NULL;
    const size_t states = (size_t)graph->state_count, arcs = (size_t)graph->arc_count, nbest = (size_t)config->nbest;
    search->config = *config;
    search->config.max_active = min32(config->max_active, graph->state_count);
    search->state_count = graph->state_count;
    search->unit_count = graph->unit_count;
    /* Enough for one state's paths at their longest and four frames of new labels. */
    search->record_capacity = 4 * (config->max_frames + search->config.max_active) * config->nbest;
    search->records = calloc((size_t)search->record_capacity, sizeof *search->records);
    search->states = calloc(states + 1, sizeof *search->states);
    search->arcs = calloc(arcs, sizeof *search->arcs);
    search->position = calloc(states, sizeof *search->position);
    if (!search->records || !search->states || !search->arcs || !search->position ||
        !allocate_frontier(&search->now, states, nbest) || !allocate_frontier(&search->next, states, nbest)) {
        myna_search_destroy(search);
        return NULL;
    }
    memcpy(search->states, graph->states, states * sizeof *search->states);
    memcpy(search->arcs, graph->arcs, arcs * sizeof *search->arcs);
    search->states[states].first_arc = graph->arc_count;
    for (size_t i = 0; i < states; i++) search->uses_filler |= graph->states[i].unit == MYNA_UNIT_FILLER;
    myna_search_reset(search);
    return search;
}

void myna_search_destroy(myna_search *search) {
    if (!search) return;
    void *blocks[] = {search->records,     search->states,      search->arcs,
                      search->position,    search->now.states,  search->now.tokens,
                      search->next.states, search->next.tokens, search};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) free(blocks[i]);
}

void myna_search_reset(myna_search *search) {
    search->now.states[0] = (active_state){.state = 0, .token_count = 1};
    search->now.tokens[0] = (token){.record = NO_RECORD};
    search->now.count = 1;
    search->now.best = search->frame = search->record_count = 0;
}

/* The score below which more than max_active states would be left. */
static int32_t crowding_threshold_q6(const myna_search *search, int32_t best_q6) {
    const int32_t bin_q6 = search->config.beam_q6 / HISTOGRAM_BINS + 1;
    int32_t counts[HISTOGRAM_BINS] = {0};
    for (int32_t i = 0; i < search->now.count; i++) {
        int32_t bin = (best_q6 - tokens_at(search, &search->now, i)->score_q6) / bin_q6;
        if (bin < HISTOGRAM_BINS) counts[bin]++;
    }
    int32_t bins = 1;
    for (int32_t kept = counts[0]; bins < HISTOGRAM_BINS && (kept += counts[bins]) <= search->config.max_active;)
        bins++;
    return best_q6 - bins * bin_q6 + 1;
}

/* Moves the states within the beam to the other frontier, the best one first, and makes that the current one. */
static void prune(myna_search *search) {
    const frontier from = search->now;
    const int32_t best_q6 = best_score_q6(search);
    int32_t threshold_q6 = best_q6 - search->config.beam_q6;
    if (from.count > search->config.max_active) {
        threshold_q6 = max32(threshold_q6, crowding_threshold_q6(search, best_q6));
    }
    frontier to = {search->next.states, search->next.tokens, 0, 0};
    for (int32_t turn = 0; turn < from.count && to.count < search->config.max_active; turn++) {
        int32_t i = turn == 0 ? from.best : turn == from.best ? 0 : turn;
        const token *tokens = tokens_at(search, &from, i);
        if (tokens->score_q6 < threshold_q6) continue;
        int32_t lowest_q6 = max32(threshold_q6, tokens->score_q6 - search->config.nbest_beam_q6), kept = 0;
        token *copies = tokens_at(search, &to, to.count);
        for (; kept < from.states[i].token_count && tokens[kept].score_q6 >= lowest_q6; kept++) {
            copies[kept] = tokens[kept];
        }
        to.states[to.count] = from.states[i];
        to.states[to.count++].token_count = kept;
    }
    search->now = to;
    search->next = from;
}

/* Keeps the tokens sorted and their word sequences different. */
static inline void insert_token(token *tokens, int32_t *count, int32_t capacity, token arriving) {
    int32_t at = 0;
    while (at < *count && tokens[at].words_hash != arriving.words_hash) at++;
    if (at == capacity) at--;
    if (at == *count) {
        ++*count;
    } else if (tokens[at].score_q6 >= arriving.score_q6) {
        return;
    }
    for (; at > 0 && tokens[at - 1].score_q6 < arriving.score_q6; at--) tokens[at] = tokens[at - 1];
    tokens[at] = arriving;
}

typedef struct {
    const int16_t *scores_q6;
    int32_t filler_q6, baseline_q6;
    int32_t best_q6; /* of the tokens passed so far */
} frame_scores;

static inline void pass_tokens(myna_search *search, const token *tokens, int32_t count, myna_arc arc,
                               frame_scores *frame) {
    const int32_t unit = search->states[arc.target].unit;
    const int32_t emission_q6 = (unit < 0 ? frame->filler_q6 : frame->scores_q6[unit]) - frame->baseline_q6;
    const int32_t gain_q6 = emission_q6 - arc.cost_q6, leading_q6 = tokens->score_q6 + gain_q6;
    if (leading_q6 + search->config.beam_q6 < frame->best_q6) return;

    frontier *next = &search->next;
    int32_t index = search->position[arc.target];
    if (index >= next->count || next->states[index].state != arc.target) {
        index = search->position[arc.target] = next->count++;
        next->states[index] = (active_state){arc.target, 0, emission_q6};
    }
    if (leading_q6 > frame->best_q6) {
        frame->best_q6 = leading_q6;
        next->best = index;
    }
    token *held = tokens_at(search, next, index);
    int32_t *held_count = &next->states[index].token_count;
    for (int32_t i = 0; i < count; i++) {
        token moved = {tokens[i].score_q6 + gain_q6, tokens[i].record, tokens[i].words_hash, arc.label};
        if (*held_count && moved.score_q6 + search->config.nbest_beam_q6 < held->score_q6) break;
        if (arc.label > 0)
            moved.words_hash = (moved.words_hash ^ moved.words_hash >> 15) * 0x9E3779B1u + (uint32_t)arc.label;
        insert_token(held, held_count, search->config.nbest, moved);
    }
}

static int32_t filler_score_q6(const myna_search *search, const int16_t *scores_q6) {
    int16_t best_q6 = INT16_MIN;
    for (int32_t unit = 0; unit < search->unit_count; unit++) {
        best_q6 = scores_q6[unit] > best_q6 ? scores_q6[unit] : best_q6;
    }
    return saturate16(best_q6 - search->config.filler_cost_q6);
}

void myna_search_step(myna_search *search, const int16_t *scores_q6, int32_t baseline_q6) {
    prune(search);
    myna_history_commit(search);
    frame_scores frame = {scores_q6, search->uses_filler ? filler_score_q6(search, scores_q6) : 0, baseline_q6,
                          INT32_MIN};
    search->next.count = 0;
    for (int32_t i = 0; i < search->now.count; i++) {
        const active_state from = search->now.states[i];
        const token *tokens = tokens_at(search, &search->now, i);
        const int32_t end = search->states[from.state + 1].first_arc;
        if (search->frame > 0) pass_tokens(search, tokens, from.token_count, (myna_arc){from.state, 0, 0}, &frame);
        for (int32_t arc = search->states[from.state].first_arc; arc < end; arc++) {
            pass_tokens(search, tokens, from.token_count, search->arcs[arc], &frame);
        }
    }
    const frontier spent = search->now;
    search->now = search->next;
    search->next = spent;
    search->frame++;
}

int32_t myna_search_push(myna_search *search, const int16_t *scores_q6, int32_t frames) {
    int32_t taken = 0;
    for (; taken < frames && search->frame < search->config.max_frames; taken++, scores_q6 += search->unit_count) {
        myna_search_step(search, scores_q6, 0);
    }
    return taken;
}
