/* Streams samples through the pitch tracker: decimation, then candidates, voicing and the path search. */
#include "pitch.h"

#include <stdlib.h>
#include <string.h>

enum {
    LOW_HOP = MYNA_HOP_SAMPLES / DECIMATION,
    LOW_PASS_TAPS = 48,
    /* Hops that have come in when the first frame's centre reaches the middle of the signal held. */
    FIRST_FRAME_HOPS = (MYNA_WINDOW_SAMPLES / 2 + REACH_SAMPLES) / MYNA_HOP_SAMPLES,
    LOW_PASS_HZ = 1000,
    HIGH_PASS_HZ = 80,
};

typedef struct {
    int32_t in[2], out[2];
} biquad_memory;

/* All that a new stream starts afresh. */
typedef struct {
    pitch_signal signal;
    pitch_voicing voicing;
    pitch_path path;
    biquad_memory high_pass_q4;
    int32_t hop_samples; /* of the hop being filled */
    int64_t hops;
} pitch_stream;

struct myna_pitch {
    pitch_tools tools;
    int16_t low_pass_q14[LOW_PASS_TAPS];
    int32_t gain_q20, feedback_q20[2]; /* second-order Butterworth high-pass */
    pitch_stream stream;
};

static void start_stream(pitch_stream *stream) { memset(stream, 0, sizeof *stream); }

static void design_filters(myna_pitch *pitch) {
    for (int tap = 0; tap < LOW_PASS_TAPS; tap++) {
        double from_centre = tap - (LOW_PASS_TAPS - 1) / 2.0,
               hamming = 0.54 + 0.46 * cos(2 * PI * from_centre / LOW_PASS_TAPS);
        double sinc = sin(2 * PI * LOW_PASS_HZ * from_centre / MYNA_SAMPLE_RATE_HZ) / (PI * from_centre);
        pitch->low_pass_q14[tap] = (int16_t)lround(ldexp(hamming * sinc, 14));
    }
    const double k = tan(PI * HIGH_PASS_HZ * DECIMATION / MYNA_SAMPLE_RATE_HZ), gain = 1 / (1 + sqrt(2) * k + k * k);
    pitch->gain_q20 = (int32_t)lround(ldexp(gain, 20));
    pitch->feedback_q20[0] = (int32_t)lround(ldexp(2 * (1 - k * k) * gain, 20));
    pitch->feedback_q20[1] = (int32_t)lround(ldexp((sqrt(2) * k - 1 - k * k) * gain, 20));
}

myna_pitch *myna_pitch_create(myna_pitch_method method, myna_simd simd) {
    const myna_kernels *kernels = myna_kernels_for(simd);
    myna_pitch *pitch =
        kernels && (method == MYNA_PITCH_SIFT || method == MYNA_PITCH_RAPT) ? malloc(sizeof *pitch) : NULL;
    if (!pitch) return NULL;
    pitch->tools.kernels = kernels;
    pitch->tools.method = method;
    fill_log2_table(&pitch->tools.logs);
    for (int i = 0; i < 512; i++) pitch->tools.halving_q15[i] = (int16_t)lround(32767 * exp2(-i / 512.0));
    design_filters(pitch);
    start_stream(&pitch->stream);
    return pitch;
}

void myna_pitch_destroy(myna_pitch *pitch) { free(pitch); }

static int16_t *newest_hop(pitch_stream *stream) { return stream->signal.full + 2 * REACH_SAMPLES - MYNA_HOP_SAMPLES; }

/* The taps' magnitudes sum to less than 2, so the sum stays below 2^30. */
static int32_t low_pass_q4(const myna_pitch *pitch, const int16_t *end) {
    return pitch->tools.kernels->dot(end - LOW_PASS_TAPS, pitch->low_pass_q14, LOW_PASS_TAPS) >> 10;
}

/* The stream's first sample is taken to have been there for ever, so that an offset makes no click. */
static void hold_first_sample(myna_pitch *pitch, int16_t sample) {
    pitch_stream *stream = &pitch->stream;
    for (int i = 0; i < 2 * REACH_SAMPLES; i++) stream->signal.full[i] = sample;
    stream->high_pass_q4.in[0] = stream->high_pass_q4.in[1] = low_pass_q4(pitch, newest_hop(stream));
}

static void decimate(myna_pitch *pitch) {
    int32_t *low_q4 = pitch->stream.signal.low_q4;
    memmove(low_q4, low_q4 + LOW_HOP, (LOW_SAMPLES - LOW_HOP) * sizeof *low_q4);
    biquad_memory memory = pitch->stream.high_pass_q4;
    for (int i = 0; i < LOW_HOP; i++) {
        const int32_t in = low_pass_q4(pitch, newest_hop(&pitch->stream) + (i + 1) * DECIMATION);
        const int64_t sum_q24 = (int64_t)pitch->gain_q20 * (in - 2 * memory.in[0] + memory.in[1]) +
                                (int64_t)pitch->feedback_q20[0] * memory.out[0] +
                                (int64_t)pitch->feedback_q20[1] * memory.out[1];
        memory = (biquad_memory){{in, memory.in[0]}, {(int32_t)((sum_q24 + (1 << 19)) >> 20), memory.out[0]}};
        low_q4[LOW_SAMPLES - LOW_HOP + i] = memory.out[0];
    }
    pitch->stream.high_pass_q4 = memory;
}

static void measure_waveform(const int16_t *samples, myna_pitch_frame *measures) {
    int32_t mean = 0, magnitude = 0, crossings = 0;
    for (int i = 0; i < MYNA_HOP_SAMPLES; i++) mean += samples[i];
    mean /= MYNA_HOP_SAMPLES;
    for (int i = 0; i < MYNA_HOP_SAMPLES; i++) {
        magnitude += abs(samples[i] - mean);
        crossings += (samples[i] > mean) != (samples[i - 1] > mean);
    }
    measures->magnitude = saturate16(magnitude / MYNA_HOP_SAMPLES);
    measures->zero_crossings = (int16_t)crossings;
}

/* Returns the number of frames written, 0 or 1. */
static int take_hop(myna_pitch *pitch, myna_pitch_frame *settled) {
    pitch_stream *stream = &pitch->stream;
    int written = 0;
    decimate(pitch);
    if (++stream->hops >= FIRST_FRAME_HOPS) {
        pitch_evidence evidence = {.count = 0};
        measure_waveform(stream->signal.full + REACH_SAMPLES - MYNA_HOP_SAMPLES / 2, &evidence.measures);
        myna_pitch_find_candidates(&pitch->tools, &stream->signal, &evidence);
        myna_pitch_voicing_take(&stream->voicing, &evidence);
        if (stream->voicing.frames_in > VOICING_DELAY_FRAMES) {
            written = myna_pitch_path_step(&stream->path, myna_pitch_voicing_weigh(&stream->voicing), settled);
        }
    }
    int16_t *full = stream->signal.full;
    memmove(full, full + MYNA_HOP_SAMPLES, (2 * REACH_SAMPLES - MYNA_HOP_SAMPLES) * sizeof *full);
    stream->hop_samples = 0;
    return written;
}

int64_t myna_pitch_push(myna_pitch *pitch, const int16_t *pcm, int64_t samples, myna_pitch_frame *frames) {
    pitch_stream *stream = &pitch->stream;
    if (samples > 0 && !stream->hops && !stream->hop_samples) hold_first_sample(pitch, pcm[0]);
    int64_t written = 0;
    while (samples > 0) {
        const int32_t room = MYNA_HOP_SAMPLES - stream->hop_samples, taken = samples < room ? (int32_t)samples : room;
        memcpy(newest_hop(stream) + stream->hop_samples, pcm, (size_t)taken * sizeof *pcm);
        pcm += taken;
        samples -= taken;
        if ((stream->hop_samples += taken) == MYNA_HOP_SAMPLES) written += take_hop(pitch, frames + written);
    }
    return written;
}

int64_t myna_pitch_finish(myna_pitch *pitch, myna_pitch_frame *frames) {
    pitch_stream *stream = &pitch->stream;
    const int64_t samples = stream->hops * MYNA_HOP_SAMPLES + stream->hop_samples;
    int64_t written = 0;
    while (stream->voicing.frames_in * MYNA_HOP_SAMPLES + MYNA_WINDOW_SAMPLES <= samples) {
        int16_t *hop = newest_hop(stream);
        for (int32_t i = stream->hop_samples; i < MYNA_HOP_SAMPLES; i++) hop[i] = hop[i - 1];
        written += take_hop(pitch, frames + written);
    }
    while (stream->voicing.frames_out < stream->voicing.frames_in) {
        written += myna_pitch_path_step(&stream->path, myna_pitch_voicing_weigh(&stream->voicing), frames + written);
    }
    while (myna_pitch_path_settle(&stream->path, frames + written)) written++;
    start_stream(stream);
    return written;
}
