/* Feeds the core extreme and random input, in buffers of exactly the stated sizes, and prints a digest of its output.
 * Built with sanitizers and for other processors by test_core_builds.py. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "myna.h"

static uint32_t seed, digest;

static int32_t below(int32_t limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int32_t)((seed >> 8) % (uint32_t)limit);
}

static void absorb(const void *data, int64_t bytes) {
    for (int64_t i = 0; i < bytes; i++) digest = (digest ^ ((const uint8_t *)data)[i]) * 16777619u;
}

static int16_t *int16s(int64_t count) { return malloc((size_t)count * sizeof(int16_t) + !count); }

/* Noise at any level, full-scale square waves, or a constant extreme. */
static int16_t *wild(int32_t count) {
    int16_t *values = int16s(count);
    int32_t kind = below(4), shift = below(16), period = 1 + below(200);
    for (int32_t i = 0; i < count; i++) {
        int32_t square = (kind == 3 ? period : i / period) % 2 ? INT16_MAX : INT16_MIN;
        values[i] = (int16_t)(kind < 2 ? (below(65536) - 32768) >> shift : square);
    }
    return values;
}

static void stress_front_end(myna_simd simd, myna_cepstrum_config config) {
    int16_t *prior = wild(MYNA_BANDS);
    myna_filterbank *bank = myna_filterbank_create(simd);
    myna_normaliser *normaliser = myna_normaliser_create(prior);
    myna_cepstrum *cepstrum = myna_cepstrum_create(&config);
    const int32_t width = myna_cepstrum_width(cepstrum);
    for (int round = 0; round < 100; round++) {
        int32_t samples = below(round % 2 ? 200 : 4000);
        int16_t *pcm = wild(samples), *mel = int16s((samples / MYNA_HOP_SAMPLES + 1) * MYNA_BANDS);
        int32_t frames = (int32_t)myna_filterbank_push(bank, pcm, samples, mel);
        absorb(mel, frames * MYNA_BANDS * 2);

        int16_t *any = wild(frames * MYNA_BANDS), *above = int16s(frames), *mfcc = int16s(frames * width);
        myna_normaliser_push(normaliser, round % 3 ? mel : any, frames, mel, above);
        absorb(above, frames * 2);
        absorb(mfcc, myna_cepstrum_push(cepstrum, round % 5 ? mel : any, frames, mfcc) * width * 2);
        free(pcm), free(mel), free(any), free(above), free(mfcc);
    }
    int16_t *tail = int16s(MYNA_CEPSTRUM_MAX_DELAY_FRAMES * width);
    absorb(tail, myna_cepstrum_finish(cepstrum, tail) * width * 2);
    myna_filterbank_destroy(bank), myna_normaliser_destroy(normaliser), myna_cepstrum_destroy(cepstrum);
    free(prior), free(tail);
}

/* A spectrum of one or two lines leaves linear prediction almost nothing to explain. */
static void stress_line_spectra(myna_cepstrum_kind kind) {
    myna_cepstrum *cepstrum = myna_cepstrum_create(&(myna_cepstrum_config){kind, 13, 0, 0});
    for (int32_t pair = 0; pair < MYNA_BANDS * MYNA_BANDS; pair++) {
        int16_t frame[MYNA_BANDS] = {0}, out[13];
        frame[pair / MYNA_BANDS] = frame[pair % MYNA_BANDS] = INT16_MAX;
        absorb(out, myna_cepstrum_push(cepstrum, frame, 1, out) * (int64_t)sizeof out);
    }
    myna_cepstrum_destroy(cepstrum);
}

static void stress_pitch(myna_pitch_method method, myna_simd simd) {
    myna_pitch *pitch = myna_pitch_create(method, simd);
    myna_pitch_frame *tail = malloc(MYNA_PITCH_MAX_DELAY_FRAMES * sizeof *tail);
    for (int round = 0; round < 200; round++) {
        int32_t samples = below(round % 2 ? 200 : 4000);
        int16_t *pcm = wild(samples);
        myna_pitch_frame *frames = malloc((size_t)(samples / MYNA_HOP_SAMPLES + 1) * sizeof *frames);
        absorb(frames, myna_pitch_push(pitch, pcm, samples, frames) * (int64_t)sizeof *frames);
        if (!below(8)) absorb(tail, myna_pitch_finish(pitch, tail) * (int64_t)sizeof *tail);
        free(pcm), free(frames);
    }
    myna_pitch_destroy(pitch);
    free(tail);
}

enum { UNITS = 5, MOST_STATES = 80 };

static void stress_mixtures(myna_simd simd) {
    enum { MOST_COMPONENTS = 9 * UNITS, FRAMES = 20 };
    float means[MOST_COMPONENTS * MYNA_MAX_FEATURES], variances[MOST_COMPONENTS * MYNA_MAX_FEATURES];
    float weights[MOST_COMPONENTS];
    int32_t ends[UNITS], count = 0;
    for (int unit = 0; unit < UNITS; unit++) ends[unit] = count += 1 + below(9);
    myna_mixture_set set = {means, variances, weights, ends, count, UNITS, 1 + below(MYNA_MAX_FEATURES), 0.25f};
    const int extreme = below(2);
    for (int32_t i = 0; i < count * set.width; i++) {
        means[i] = extreme ? 12 : (float)(below(513) - 256) / 256;
        variances[i] = extreme ? 0.015626f : (float)(5 + below(500)) / 256;
        weights[i / set.width] = (float)(1 + below(64)) / 64;
    }
    myna_mixtures *mixtures = myna_mixtures_create(&set, simd);
    int16_t *features = wild(FRAMES * set.width), *scores = int16s(FRAMES * UNITS);
    myna_mixtures_score(mixtures, features, FRAMES, below(2) ? NULL : (uint8_t[UNITS]){0, 1, 0, 1, 1}, scores);
    absorb(scores, FRAMES * UNITS * 2);
    myna_mixtures_destroy(mixtures);
    free(features), free(scores);
}

/* One graph in five has a damaged field. */
static myna_search *random_search(int32_t max_frames) {
    enum { MOST_ARCS = 4 * MOST_STATES + 1 };
    myna_state states[MOST_STATES];
    myna_arc arcs[MOST_ARCS];
    myna_graph graph = {states, arcs, 1 + below(MOST_STATES), 0, UNITS};
    const int fillers = below(2);
    for (int32_t i = 0; i < graph.state_count; i++) {
        states[i].unit = below(UNITS + fillers) - fillers;
        states[i].flags = below(16);
        states[i].first_arc = graph.arc_count;
        for (int32_t count = below(5) + !i; count > 0; count--, graph.arc_count++) {
            arcs[graph.arc_count].target = below(graph.state_count);
            arcs[graph.arc_count].label = below(9) - 2;
            arcs[graph.arc_count].cost_q6 = below(4) ? below(30) : INT16_MAX;
        }
    }
    myna_search_config config = {.max_frames = max_frames};
    config.beam_q6 = 1 << below(21);
    config.max_active = 1 + below(100);
    config.nbest = 1 + below(MYNA_MAX_NBEST);
    config.nbest_beam_q6 = 1 << below(21);
    config.filler_cost_q6 = below(32768);
    int32_t *fields[] = {&states[graph.state_count - 1].first_arc, &states[0].unit, &arcs[0].target, &config.nbest};
    if (!below(5)) {
        int32_t *field = fields[below(4)];
        *field = below(2) ? below(400) - 200 : INT32_MAX;
    }
    return myna_search_create(&graph, &config);
}

static void absorb_traces(const myna_search *search, int32_t max_frames) {
    myna_span *spans = malloc((size_t)(max_frames + 1) * sizeof *spans);
    for (int32_t rank = -1; rank <= MYNA_MAX_NBEST; rank += 2) {
        absorb(spans, myna_search_trace(search, below(4), rank, spans) * (int64_t)sizeof *spans);
    }
    free(spans);
}

static void stress_search(int32_t max_frames) {
    myna_search *grammar = random_search(max_frames), *free_path = random_search(max_frames);
    int32_t frames = max_frames + 50;
    int16_t *scores = wild(frames * UNITS), *levels = wild(frames);
    if (grammar) {
        myna_search_push(grammar, scores, frames);
        absorb_traces(grammar, max_frames);
    }
    myna_trellis *trellis = grammar ? myna_trellis_create(grammar) : NULL;
    if (trellis) {
        int32_t *cells = calloc((size_t)frames * MOST_STATES, sizeof *cells);
        const int64_t total = myna_trellis_forward(trellis, scores, frames, cells);
        myna_trellis_backward(trellis, scores, frames, cells);
        absorb(&total, sizeof total), absorb(cells, frames * 4);
        myna_trellis_destroy(trellis), free(cells);
    }
    if (grammar && free_path) {
        const int32_t pause = below(2) ? below(20) : INT32_MAX;
        myna_endpoint_config config = {
            pause, pause / 2, pause, pause, pause, INT32_MAX, below(6), 1000, 300, pause == 3};
        myna_decoder *decoder = myna_decoder_create(grammar, free_path, &config);
        for (int32_t done = 0; done < frames;) {
            done += myna_decoder_push(decoder, scores + done * UNITS, levels + done, frames - done);
            if (done % 2) myna_decoder_end(decoder);
            absorb(&myna_decoder_utterance(decoder)->first_frame, 8);
            absorb_traces(grammar, max_frames);
        }
        myna_decoder_destroy(decoder);
    }
    myna_search_destroy(grammar), myna_search_destroy(free_path);
    free(scores), free(levels);
}

int main(int argc, char **argv) {
    myna_simd simd = argc > 1 && !strcmp(argv[1], "plain") ? MYNA_SIMD_PLAIN : myna_simd_best();
    const myna_cepstrum_config cepstra[] = {{MYNA_MFCC, MYNA_BANDS, 2, 0},
                                            {MYNA_LIFTERED_MFCC, 13, 0, 1},
                                            {MYNA_LPCC, 13, 2, 0},
                                            {MYNA_PLP, 13, 1, 1},
                                            {MYNA_LOCAL_FEATURES, 13, 0, 0}};
    for (size_t i = 0; i < sizeof cepstra / sizeof *cepstra; i++) stress_front_end(simd, cepstra[i]);
    for (int round = 0; round < 100; round++) stress_mixtures(simd);
    stress_line_spectra(MYNA_LPCC);
    stress_line_spectra(MYNA_PLP);
    stress_pitch(MYNA_PITCH_SIFT, simd);
    stress_pitch(MYNA_PITCH_RAPT, simd);
    for (int round = 0; round < 150; round++) stress_search(round % 50 ? 1 + below(150) : MYNA_MAX_SEARCH_FRAMES);
    printf("%s %08x\n", (const char *[]){"plain", "avx2", "neon"}[simd], digest);
    return 0;
}
