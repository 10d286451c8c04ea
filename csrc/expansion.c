/* Expands a graph of words into the graph of states that the search walks.
 *
 * A phone is two states. The unit of its first half depends on the phone before it and the unit of its second half on
 * the phone after it, across words too. So each meeting of two phones is a pair of states, and nothing needs both
 * contexts. A model may put a third state between the halves, which depends on neither.
 *
 * The words that leave a node first become a tree of phones. States are then made as arcs call for them, and linked in
 * the order of their making. Index 0 ends every list. */
#include <stdlib.h>

#include "search.h"

enum { SILENCE = 0, MAX_PHONES = 1 << 12 };

/* A word node, or a point inside the words that share their first phones. */
typedef struct {
    int32_t branches;
    int32_t second_halves; /* the first state of each run that ends one phone here */
    int32_t pause;         /* of a word node; any sides and then the filler follow it */
} node;

/* A phone that leaves a node. */
typedef struct {
    int32_t phone, next;
    int32_t inner_node; /* where the words that go on stand after it */
    int32_t word_ends;  /* the words that end with it, counted from 1 */
    int32_t first_halves, middle;
} branch;

typedef enum { PAUSE, SIDE, FILLER, FIRST_HALF, MIDDLE, SECOND_HALF } role;

/* What a state's arcs are made from. */
typedef struct {
    uint16_t role;
    uint16_t phone;
    int32_t owner; /* the branch of a first half or a middle, otherwise the node */
    int32_t next;  /* in its owner's list */
} origin;

typedef struct {
    const myna_word_graph *words;
    const myna_expansion_config *config;
    node *nodes;
    branch *branches;
    int32_t *next_word_end;
    origin *origins;
    myna_state *states;
    myna_arc *arcs;
    int32_t node_count, branch_count, state_count, arc_count;
    int32_t origin_room, state_room, arc_room;
    int failed; /* then nothing more is added, and state 0 stands in for any new one */
} expansion;

/* Returns the number of phones in all the words, or -1 if something is out of range. */
static int32_t count_valid_phones(const myna_word_graph *words, const myna_expansion_config *config) {
    if (!within(config->states_per_phone, 2, 3) || !within(config->phone_count, 1, MAX_PHONES)) return -1;
    if (!within(config->word_cost_q6, 0, INT16_MAX) || !within(words->node_count, 1, MYNA_MAX_STATES)) return -1;
    if (!within(words->arc_count, 0, MYNA_MAX_ARCS) || !within(words->phone_count, 0, MYNA_MAX_ARCS)) return -1;
    for (int32_t i = 0; i < words->node_count; i++) {
        if (!within(words->nodes[i].back_off, MYNA_NO_BACK_OFF, words->node_count - 1)) return -1;
        if (!within(words->nodes[i].back_off_cost_q6, 0, INT16_MAX)) return -1;
    }
    for (int32_t i = 0; i < words->phone_count; i++) {
        if (!within(words->phones[i], 0, config->phone_count - 1)) return -1;
    }
    int32_t phones = 0;
    for (const myna_word_arc *arc = words->arcs; arc < words->arcs + words->arc_count; arc++) {
        if (!within(arc->source, 0, words->node_count - 1) || !within(arc->target, 0, words->node_count - 1)) return -1;
        if (!within(arc->phone_count, 1, words->phone_count - phones)) return -1;
        phones += arc->phone_count;
    }
    return phones;
}

static int32_t branch_for(expansion *x, int32_t from, int32_t phone) {
    int32_t *link = &x->nodes[from].branches;
    while (*link && x->branches[*link].phone != phone) link = &x->branches[*link].next;
    if (!*link) x->branches[*link = ++x->branch_count].phone = phone;
    return *link;
}

static void plant_words(expansion *x) {
    const int32_t *phone = x->words->phones;
    for (int32_t word = 1; word <= x->words->arc_count; word++) {
        const myna_word_arc *arc = &x->words->arcs[word - 1];
        branch *at = &x->branches[branch_for(x, arc->source, *phone++)];
        for (int32_t left = arc->phone_count - 1; left > 0; left--) {
            if (!at->inner_node) at->inner_node = x->node_count++;
            at = &x->branches[branch_for(x, at->inner_node, *phone++)];
        }
        /* A ring, held by its last word, so that thousands that sound alike keep their order at no cost. */
        int32_t *after_last = &x->next_word_end[at->word_ends ? at->word_ends : word];
        x->next_word_end[word] = *after_last;
        *after_last = at->word_ends = word;
    }
}

/* Returns the array, moved if it had no room for one more item. */
static void *grown(expansion *x, void *items, int32_t count, int32_t *room, size_t item_bytes, int32_t limit) {
    x->failed |= count == limit;
    if (x->failed || count < *room) return items;
    void *moved = realloc(items, (size_t)(*room = 2 * *room + 256) * item_bytes);
    x->failed = !moved;
    return moved ? moved : items;
}

static int32_t add_state(expansion *x, int32_t unit, int32_t flags, origin from) {
    x->states = grown(x, x->states, x->state_count, &x->state_room, sizeof *x->states, MYNA_MAX_STATES);
    x->origins = grown(x, x->origins, x->state_count, &x->origin_room, sizeof *x->origins, MYNA_MAX_STATES);
    if (x->failed) return 0;
    x->states[x->state_count] = (myna_state){unit, flags, 0};
    x->origins[x->state_count] = from;
    return x->state_count++;
}

static void add_arc(expansion *x, int32_t target, int32_t label, int32_t cost_q6) {
    x->arcs = grown(x, x->arcs, x->arc_count, &x->arc_room, sizeof *x->arcs, MYNA_MAX_ARCS);
    if (!x->failed) x->arcs[x->arc_count++] = (myna_arc){target, label, cost_q6};
}

static int32_t unit_of(const expansion *x, int32_t state, int32_t phone, int32_t neighbour) {
    return x->config->units[(state * x->config->phone_count + phone) * x->config->phone_count + neighbour];
}

static int32_t second_unit(const expansion *x, int32_t phone, int32_t after) {
    return unit_of(x, x->config->states_per_phone - 1, phone, after);
}

static int is_word_node(const expansion *x, int32_t at) { return at < x->words->node_count; }

/* Around a sentence, a three-state model adds the silence's other two states to the pause, in any order. */
static int has_sides(const expansion *x, int32_t at) {
    return x->config->states_per_phone == 3 && x->words->nodes[at].flags;
}

static void add_gap(expansion *x, int32_t at) {
    const int32_t flags = x->words->nodes[at].flags, silent = flags | MYNA_STATE_PAUSE;
    x->nodes[at].pause = add_state(x, unit_of(x, 1, SILENCE, SILENCE), silent, (origin){PAUSE, 0, at, 0});
    for (int32_t state = 0; state <= 2 && has_sides(x, at); state += 2) {
        add_state(x, unit_of(x, state, SILENCE, SILENCE), silent, (origin){SIDE, 0, at, 0});
    }
    if (x->config->filler_cost_q6 != MYNA_NO_FILLER) add_state(x, MYNA_UNIT_FILLER, flags, (origin){FILLER, 0, at, 0});
}

/* Walks the phones that can follow a node: its own branches, then those of the node that it backs off to. */
typedef struct {
    int32_t branch, cost_q6;
    int backed_off;
} way;

static int next_way(const expansion *x, int32_t from, way *on) {
    on->branch = on->branch ? x->branches[on->branch].next : x->nodes[from].branches;
    if (!on->branch && !on->backed_off && is_word_node(x, from)) {
        const myna_word_node *own = &x->words->nodes[from];
        if (own->back_off != MYNA_NO_BACK_OFF) *on = (way){x->nodes[own->back_off].branches, own->back_off_cost_q6, 1};
    }
    return on->branch != 0;
}

static int32_t first_half(expansion *x, int32_t from, int32_t before, way on) {
    branch *of = &x->branches[on.branch];
    const int32_t unit = unit_of(x, 0, of->phone, before), flags = is_word_node(x, from) ? MYNA_STATE_WORD_START : 0;
    for (int32_t state = of->first_halves; state; state = x->origins[state].next) {
        if (x->states[state].unit == unit) return state;
    }
    return of->first_halves = add_state(x, unit, flags, (origin){FIRST_HALF, 0, on.branch, of->first_halves});
}

static void add_second_half(expansion *x, int32_t first, int32_t at, int32_t phone, int32_t after) {
    const int32_t unit = second_unit(x, phone, after);
    for (int32_t state = first; state < x->state_count; state++) {
        if (x->states[state].unit == unit) return;
    }
    const int32_t flags = is_word_node(x, at) && unit == second_unit(x, phone, SILENCE) ? x->words->nodes[at].flags : 0;
    add_state(x, unit, flags, (origin){SECOND_HALF, (uint16_t)phone, at, x->nodes[at].second_halves});
}

/* Adds arcs to the states that end a phone at a node: one for each unit that the phones after it call for. */
static void link_to_second_halves(expansion *x, int32_t at, int32_t phone, int32_t label, int32_t cost_q6) {
    int32_t state = x->nodes[at].second_halves;
    while (state && x->origins[state].phone != phone) state = x->origins[state].next;
    if (!state) {
        state = x->state_count;
        for (way on = {0}; next_way(x, at, &on);) add_second_half(x, state, at, phone, x->branches[on.branch].phone);
        if (is_word_node(x, at)) add_second_half(x, state, at, phone, SILENCE);
        if (x->failed) return;
        x->nodes[at].second_halves = state;
    }
    for (; state < x->state_count; state++) {
        const origin *from = &x->origins[state];
        if (from->role != SECOND_HALF || from->owner != at || from->phone != phone) break;
        add_arc(x, state, label, cost_q6);
    }
}

static void link_phone_end(expansion *x, const branch *of) {
    if (of->inner_node) link_to_second_halves(x, of->inner_node, of->phone, 0, 0);
    for (int32_t word = of->word_ends, done = !word; !done; done = word == of->word_ends) {
        const myna_word_arc *arc = &x->words->arcs[(word = x->next_word_end[word]) - 1];
        link_to_second_halves(x, arc->target, of->phone, arc->label, arc->cost_q6);
    }
}

static void link_middle(expansion *x, int32_t at) {
    branch *of = &x->branches[at];
    if (!of->middle) of->middle = add_state(x, unit_of(x, 1, of->phone, SILENCE), 0, (origin){MIDDLE, 0, at, 0});
    add_arc(x, of->middle, 0, 0);
}

static void link_second_half(expansion *x, int32_t at, int32_t phone, int32_t unit) {
    const int32_t label = is_word_node(x, at) ? MYNA_WORD_ENDS : 0, cost_q6 = label ? x->config->word_cost_q6 : 0;
    for (way on = {0}; next_way(x, at, &on);) {
        if (second_unit(x, phone, x->branches[on.branch].phone) != unit) continue;
        add_arc(x, first_half(x, at, phone, on), label, cost_q6 + on.cost_q6);
    }
    if (!label || second_unit(x, phone, SILENCE) != unit) return;
    add_arc(x, x->nodes[at].pause, label, 0);
    if (has_sides(x, at)) add_arc(x, x->nodes[at].pause + 1, label, 0);
}

static void link_word_starts(expansion *x, int32_t at, int32_t label) {
    for (way on = {0}; next_way(x, at, &on);) {
        add_arc(x, first_half(x, at, SILENCE, on), label, x->config->word_cost_q6 + on.cost_q6);
    }
}

static void link_pause(expansion *x, int32_t at, int32_t pause) {
    const int32_t sides = 2 * has_sides(x, at), filler_cost_q6 = x->config->filler_cost_q6;
    for (int32_t side = 1; side <= sides; side++) add_arc(x, pause + side, 0, 0);
    if (!pause) add_arc(x, 0, 0, 0); /* the search starts with an arc, so this one lets it start in silence */
    link_word_starts(x, at, MYNA_PAUSE_ENDS);
    if (filler_cost_q6 != MYNA_NO_FILLER) add_arc(x, pause + sides + 1, MYNA_PAUSE_ENDS, filler_cost_q6);
}

static void link_state(expansion *x, int32_t state) {
    const origin from = x->origins[state];
    x->states[state].first_arc = x->arc_count;
    if (from.role == PAUSE) {
        link_pause(x, from.owner, state);
    } else if (from.role == SIDE) {
        add_arc(x, x->nodes[from.owner].pause, 0, 0);
        if (state == x->nodes[from.owner].pause + 2) link_word_starts(x, from.owner, MYNA_PAUSE_ENDS);
    } else if (from.role == FILLER) {
        add_arc(x, x->nodes[from.owner].pause, MYNA_FILLER_ENDS, 0);
        link_word_starts(x, from.owner, MYNA_FILLER_ENDS);
    } else if (from.role == SECOND_HALF) {
        link_second_half(x, from.owner, from.phone, x->states[state].unit);
    } else if (from.role == FIRST_HALF && x->config->states_per_phone == 3) {
        link_middle(x, from.owner);
    } else {
        link_phone_end(x, &x->branches[from.owner]);
    }
}

myna_graph *myna_graph_create(const myna_word_graph *words, const myna_expansion_config *config) {
    const int32_t phones = count_valid_phones(words, config);
    if (phones < 0) return NULL;
    expansion x = {.words = words, .config = config, .node_count = words->node_count};
    x.nodes = calloc((size_t)(words->node_count + phones), sizeof *x.nodes);
    x.branches = calloc((size_t)phones + 1, sizeof *x.branches);
    x.next_word_end = calloc((size_t)words->arc_count + 1, sizeof *x.next_word_end);
    myna_graph *graph = malloc(sizeof *graph);
    x.failed = !x.nodes || !x.branches || !x.next_word_end || !graph;
    if (!x.failed) plant_words(&x);
    for (int32_t at = 0; at < words->node_count && !x.failed; at++) add_gap(&x, at);
    for (int32_t state = 0; state < x.state_count && !x.failed; state++) link_state(&x, state);
    free(x.nodes), free(x.branches), free(x.next_word_end), free(x.origins);
    if (x.failed) {
        free(x.states), free(x.arcs), free(graph);
        return NULL;
    }
    *graph = (myna_graph){x.states, x.arcs, x.state_count, x.arc_count, 0};
    return graph;
}

void myna_graph_destroy(myna_graph *graph) {
    if (graph) free((void *)graph->states), free((void *)graph->arcs), free(graph);
}
