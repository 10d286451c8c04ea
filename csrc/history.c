/* The records of what each token has passed: keeping them within fixed memory, and tracing paths back through them. */
#include <stddef.h>

#include "search.h"

/* Frees the records that no live token leads back to. */
static void compact(myna_search *search) {
    record *records = search->records;
    for (int32_t i = 0; i < search->record_count; i++) records[i].moved_to = NO_RECORD;
    for (int32_t i = 0; i < search->now.count; i++) {
        const token *tokens = tokens_at(search, &search->now, i);
        for (int32_t k = 0; k < search->now.states[i].token_count; k++) {
            for (int32_t at = tokens[k].record; at != NO_RECORD && records[at].moved_to == NO_RECORD;) {
                records[at].moved_to = 0;
                at = records[at].previous;
            }
        }
    }
    int32_t kept = 0;
    for (int32_t i = 0; i < search->record_count; i++) {
        if (records[i].moved_to == NO_RECORD) continue;
        int32_t previous = records[i].previous;
        records[i].moved_to = kept;
        records[kept].span = records[i].span;
        records[kept++].previous = previous == NO_RECORD ? NO_RECORD : records[previous].moved_to;
    }
    search->record_count = kept;
    for (int32_t i = 0; i < search->now.count; i++) {
        token *tokens = tokens_at(search, &search->now, i);
        for (int32_t k = 0; k < search->now.states[i].token_count; k++) {
            if (tokens[k].record != NO_RECORD) tokens[k].record = records[tokens[k].record].moved_to;
        }
    }
}

/* Leaves the best state, which pruning put first, and those within beam_q6 of it. */
static void narrow(myna_search *search, int32_t beam_q6) {
    frontier *now = &search->now;
    for (int32_t i = now->count - 1; i > 0; i--) {
        token *tokens = tokens_at(search, now, i);
        if (tokens->score_q6 > now->tokens->score_q6 - beam_q6) continue;
        const token *last = tokens_at(search, now, --now->count);
        now->states[i] = now->states[now->count];
        for (int32_t k = 0; k < now->states[i].token_count; k++) tokens[k] = last[k];
    }
}

static int records_are_short(const myna_search *search) {
    return search->record_count + search->now.count * search->config.nbest > search->record_capacity;
}

void myna_history_commit(myna_search *search) {
    /* Ends at the latest with a beam of 0: one state's paths always fit. */
    for (int32_t beam_q6 = search->config.beam_q6; records_are_short(search); beam_q6 /= 2) {
        narrow(search, beam_q6);
        compact(search);
    }
    for (int32_t i = 0; i < search->now.count; i++) {
        const active_state *state = &search->now.states[i];
        token *tokens = tokens_at(search, &search->now, i);
        for (int32_t k = 0; k < state->token_count; k++) {
            if (!tokens[k].label) continue;
            search->records[search->record_count] =
                (record){pending_span(search, &tokens[k], state), tokens[k].record, 0};
            tokens[k].record = search->record_count++;
            tokens[k].label = 0;
        }
    }
}

/* The best token in a state with the flags whose words differ from those of the `taken` tokens ranked before it. */
static const token *next_best(const myna_search *search, int32_t flags, const uint32_t *taken_hashes, int32_t taken,
                              const active_state **found_in) {
    const token *best = NULL;
    for (int32_t i = 0; i < search->now.count; i++) {
        const active_state *state = &search->now.states[i];
        if ((search->states[state->state].flags & flags) != flags) continue;
        const token *tokens = tokens_at(search, &search->now, i);
        for (int32_t k = 0; k < state->token_count && (!best || tokens[k].score_q6 > best->score_q6); k++) {
            int32_t same = 0;
            while (same < taken && taken_hashes[same] != tokens[k].words_hash) same++;
            if (same < taken) continue;
            best = &tokens[k];
            *found_in = state;
        }
    }
    return best;
}

int32_t myna_search_trace(const myna_search *search, int32_t flags, int32_t rank, myna_span *spans) {
    if (search->frame == 0 || rank < 0 || rank >= MYNA_MAX_NBEST) return 0;
    uint32_t hashes[MYNA_MAX_NBEST] = {0};
    const token *chosen = NULL;
    const active_state *state = NULL;
    for (int32_t taken = 0; taken <= rank; taken++) {
        if (!(chosen = next_best(search, flags, hashes, taken, &state))) return 0;
        hashes[taken] = chosen->words_hash;
    }
    int32_t count = 0;
    spans[count++] = (myna_span){0, search->frame, chosen->score_q6};
    if (chosen->label) spans[count++] = pending_span(search, chosen, state);
    for (int32_t at = chosen->record; at != NO_RECORD; at = search->records[at].previous) {
        spans[count++] = search->records[at].span;
    }
    for (int32_t low = 0, high = count - 1; low < high; low++, high--) {
        myna_span swapped = spans[low];
        spans[low] = spans[high];
        spans[high] = swapped;
    }
    return count;
}
