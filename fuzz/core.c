/* Fuzzes everything in myna.h under libFuzzer and the sanitizers; fuzz/run builds and starts this.
 * Every buffer has exactly its stated size, and each instruction set must match plain C. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "myna.h"

enum { MOST_BUFFERS = 4096, MOST_FRAMES = 64 };

static const uint8_t *input;
static size_t input_bytes, taken;
static void *buffers[MOST_BUFFERS];
static int buffer_count;

/* Goes round the input again when it runs out. */
static int32_t byte(void) { return input[taken++ % input_bytes]; }

static int32_t below(int32_t limit) {
    const int32_t low = byte();
    return (limit > 256 ? low + 256 * byte() : low) % limit;
}

/* Mostly from lowest to highest, and now and then anything. */
static int32_t near(int32_t lowest, int32_t highest) {
    uint32_t any = 0;
    if (byte() != 255) return lowest + below(highest > lowest ? highest - lowest + 1 : 1);
    for (int i = 0; i < 4; i++) any = any << 8 | (uint32_t)byte();
    return (int32_t)any;
}

static void *room(int64_t count, size_t item_bytes) {
    assert(buffer_count < MOST_BUFFERS);
    return buffers[buffer_count++] = calloc((size_t)count, item_bytes);
}

static int16_t *values(int64_t count) {
    int16_t *filled = room(count, sizeof *filled);
    const int32_t shift = below(16), hold = 1 + below(80);
    for (int64_t i = 0; i < count; i++) filled[i] = i % hold ? filled[i - 1] : (int16_t)below(65536) >> shift;
    return filled;
}

static float *floats(int32_t count, float lowest, float highest) {
    float *filled = room(count, sizeof *filled);
    for (int32_t i = 0; i < count; i++) {
        const int32_t step = near(0, 255);
        filled[i] = lowest + (highest - lowest) * (float)step / 255;
        if (step < 0 || step > 255) memcpy(&filled[i], &step, sizeof step);
    }
    return filled;
}

static void fuzz_filterbank(void) {
    myna_filterbank *plain = myna_filterbank_create(MYNA_SIMD_PLAIN), *best = myna_filterbank_create(myna_simd_best());
    myna_filterbank_destroy(myna_filterbank_create((myna_simd)below(5)));
    for (int32_t pushes = below(5); pushes > 0; pushes--) {
        const int32_t samples = below(2000), size = (samples / MYNA_HOP_SAMPLES + 1) * MYNA_BANDS;
        int16_t *pcm = values(samples), *first = room(size, 2), *second = room(size, 2);
        assert(myna_filterbank_push(plain, pcm, samples, first) == myna_filterbank_push(best, pcm, samples, second));
        assert(!memcmp(first, second, (size_t)size * 2));
        if (!below(4)) myna_filterbank_reset(plain), myna_filterbank_reset(best);
    }
    myna_filterbank_destroy(plain), myna_filterbank_destroy(best);
}

static void fuzz_features(void) {
    const myna_cepstrum_config config = {(myna_cepstrum_kind)near(0, 4), near(1, MYNA_BANDS), near(0, 2), near(0, 1)};
    myna_normaliser *normaliser = myna_normaliser_create(values(MYNA_BANDS));
    myna_cepstrum *cepstrum = myna_cepstrum_create(&config);
    for (int32_t pushes = below(5); cepstrum && pushes > 0; pushes--) {
        const int32_t frames = below(MOST_FRAMES), width = myna_cepstrum_width(cepstrum);
        int16_t *log_mel = values(frames * MYNA_BANDS), *normalised = room(frames * MYNA_BANDS, 2);
        myna_normaliser_push(normaliser, log_mel, frames, normalised, room(frames, 2));
        myna_cepstrum_push(cepstrum, below(2) ? log_mel : normalised, frames, room(frames * width, 2));
        if (below(2)) continue;
        myna_cepstrum_finish(cepstrum, room(MYNA_CEPSTRUM_MAX_DELAY_FRAMES * width, 2));
        myna_normaliser_reset(normaliser);
    }
    myna_normaliser_destroy(normaliser), myna_cepstrum_destroy(cepstrum);
}

static void fuzz_mixtures(void) {
    myna_mixture_set set = {.component_count = below(20), .unit_count = below(6)};
    set.width = below(MYNA_MAX_FEATURES + 2);
    int32_t *unit_ends = room(set.unit_count, sizeof *unit_ends);
    for (int32_t unit = 0; unit < set.unit_count; unit++) unit_ends[unit] = near(0, 20);
    set.unit_ends = unit_ends;
    set.scale = *floats(1, 0, 1);
    set.weights = floats(set.component_count, 1e-30f, 1);
    set.means = floats(set.component_count * set.width, -12, 12);
    set.variances = floats(set.component_count * set.width, 0.015626f, below(2) ? 2 : 9999);
    myna_mixtures *plain = myna_mixtures_create(&set, MYNA_SIMD_PLAIN);
    myna_mixtures *best = myna_mixtures_create(&set, myna_simd_best());
    if (plain) {
        const int32_t frames = below(4), size = frames * set.unit_count;
        const uint8_t *wanted = below(2) ? (uint8_t *)values(set.unit_count) : NULL;
        int16_t *features = values(frames * set.width), *first = room(size, 2), *second = room(size, 2);
        myna_mixtures_score(plain, features, frames, wanted, first);
        myna_mixtures_score(best, features, frames, wanted, second);
        assert(!memcmp(first, second, (size_t)size * 2));
    }
    myna_mixtures_destroy(plain), myna_mixtures_destroy(best);
}

static void fuzz_pitch(void) {
    const myna_pitch_method method = (myna_pitch_method)near(0, 1);
    myna_pitch *plain = myna_pitch_create(method, MYNA_SIMD_PLAIN), *best = myna_pitch_create(method, myna_simd_best());
    for (int32_t pushes = below(5); plain && pushes > 0; pushes--) {
        const int32_t samples = below(3000), last = !below(3), size = samples / MYNA_HOP_SAMPLES + 1;
        const int16_t *pcm = values(samples);
        myna_pitch_frame *first = room(size, sizeof *first), *second = room(size, sizeof *second);
        assert(myna_pitch_push(plain, pcm, samples, first) == myna_pitch_push(best, pcm, samples, second));
        assert(!memcmp(first, second, (size_t)size * sizeof *first));
        if (last) myna_pitch_finish(plain, room(MYNA_PITCH_MAX_DELAY_FRAMES, sizeof *first));
        if (last) myna_pitch_finish(best, room(MYNA_PITCH_MAX_DELAY_FRAMES, sizeof *first));
    }
    myna_pitch_destroy(plain), myna_pitch_destroy(best);
}

static myna_graph any_states(void) {
    myna_graph graph = {.state_count = below(24), .arc_count = below(48)};
    myna_state *states = room(graph.state_count, sizeof *states);
    myna_arc *arcs = room(graph.arc_count, sizeof *arcs);
    for (int32_t i = 0, first_arc = 0; i < graph.state_count; i++, first_arc += below(4)) {
        states[i] = (myna_state){near(-1, 2), near(0, 15), near(first_arc, first_arc)};
    }
    for (int32_t i = 0; i < graph.arc_count; i++) {
        arcs[i] = (myna_arc){near(0, graph.state_count - 1), near(-3, 4), near(0, INT16_MAX)};
    }
    graph.states = states, graph.arcs = arcs;
    return graph;
}

static myna_graph *any_words(void) {
    myna_expansion_config config = {NULL, 2 + below(2), below(5), near(0, INT16_MAX), near(-1, 100)};
    const int32_t unit_count = config.states_per_phone * config.phone_count * config.phone_count;
    int16_t *units = room(unit_count, sizeof *units);
    for (int32_t i = 0; i < unit_count; i++) units[i] = (int16_t)near(0, 2);
    myna_word_graph words = {.node_count = below(5), .arc_count = below(10), .phone_count = below(32)};
    myna_word_node *nodes = room(words.node_count, sizeof *nodes);
    myna_word_arc *arcs = room(words.arc_count, sizeof *arcs);
    int32_t *phones = room(words.phone_count, sizeof *phones);
    const int32_t last = words.node_count - 1;
    for (int32_t i = 0; i <= last; i++) nodes[i] = (myna_word_node){near(0, 15), near(-1, last), near(0, 200)};
    for (int32_t i = 0; i < words.arc_count; i++) {
        arcs[i] = (myna_word_arc){near(0, last), near(0, last), near(1, 5), near(0, 200), near(1, 3)};
    }
    for (int32_t i = 0; i < words.phone_count; i++) phones[i] = near(0, config.phone_count - 1);
    config.units = units, words.nodes = nodes, words.arcs = arcs, words.phones = phones;
    return myna_graph_create(&words, &config);
}

static myna_search *any_search(int32_t unit_count, int32_t max_frames, int32_t *state_count) {
    myna_search_config config = {.max_frames = max_frames, .nbest = near(1, MYNA_MAX_NBEST), .max_active = near(1, 40)};
    config.beam_q6 = near(1, 1 << 16), config.nbest_beam_q6 = near(0, 65535), config.filler_cost_q6 = near(0, 32767);
    myna_graph *expanded = below(2) ? any_words() : NULL, graph = expanded ? *expanded : any_states();
    graph.unit_count = unit_count, *state_count = graph.state_count;
    myna_search *search = myna_search_create(&graph, &config);
    myna_graph_destroy(expanded);
    return search;
}

static void trace(const myna_search *search, int32_t max_frames) {
    myna_span *spans = room(max_frames + 1, sizeof *spans);
    const int32_t count = myna_search_trace(search, near(0, 3), near(0, 3), spans);
    for (int32_t i = 1; i < count; i++) assert(spans[i - 1].end_frame <= spans[i].end_frame);
}

static void listen(myna_search *grammar, myna_search *free_path, const int16_t *scores, int32_t units, int32_t frames) {
    myna_endpoint_config config;
    for (size_t at = 0; at < sizeof config; at += sizeof(int32_t)) *(int32_t *)((char *)&config + at) = near(0, 9);
    const int16_t *levels = values(frames);
    myna_decoder *decoder = myna_decoder_create(grammar, free_path, &config);
    for (int32_t done = 0; done < frames;) {
        done += myna_decoder_push(decoder, scores + done * units, levels + done, frames - done);
        if (done % 2) myna_decoder_end(decoder);
        assert(myna_decoder_utterance(decoder)->first_frame <= done);
        trace(grammar, MOST_FRAMES);
    }
    myna_decoder_reset(decoder), myna_decoder_destroy(decoder);
}

static void fuzz_searches(void) {
    const int32_t units = below(5), max_frames = below(MOST_FRAMES), frames = below(4 * MOST_FRAMES);
    int32_t states, free_states;
    myna_search *grammar = any_search(units, max_frames, &states);
    myna_search *free_path = any_search(units, max_frames, &free_states);
    const int16_t *scores = values(frames * units);
    myna_trellis *trellis = grammar ? myna_trellis_create(grammar) : NULL;
    if (trellis) {
        int32_t *cells = room(frames * states, sizeof *cells);
        myna_trellis_forward(trellis, scores, frames, cells), myna_trellis_backward(trellis, scores, frames, cells);
    }
    if (grammar) myna_search_push(grammar, scores, frames), trace(grammar, max_frames), myna_search_reset(grammar);
    if (grammar && free_path) listen(grammar, free_path, scores, units, frames);
    myna_trellis_destroy(trellis), myna_search_destroy(grammar), myna_search_destroy(free_path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    void (*const targets[])(void) = {fuzz_filterbank, fuzz_features, fuzz_mixtures, fuzz_pitch, fuzz_searches};
    if (!size) return 0;
    input = data, input_bytes = size, taken = 0;
    targets[below(sizeof targets / sizeof *targets)]();
    while (buffer_count) free(buffers[--buffer_count]);
    return 0;
}
