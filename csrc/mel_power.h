/* Window, FFT and mel filters of eight frames, written once over the lane arithmetic of the including file.
 *
 * Headroom: each windowed frame is scaled down to below 2^21. No value in the FFT then exceeds 400 * 2^21, the doubled
 * bins stay below 2^31, and by Parseval all their squares together stay below 2^61. */

enum { FFT_INPUT_BITS = 21 };

typedef struct {
    lanes re, im;
} complex_lanes;

KERNEL complex_lanes load_point(const mel_batch *batch, int point) {
    return (complex_lanes){load(batch->fft[2 * point]), load(batch->fft[2 * point + 1])};
}

KERNEL void store_point(mel_batch *batch, int point, complex_lanes z) {
    store(batch->fft[2 * point], z.re);
    store(batch->fft[2 * point + 1], z.im);
}

KERNEL complex_lanes complex_add(complex_lanes a, complex_lanes b) {
    return (complex_lanes){add(a.re, b.re), add(a.im, b.im)};
}

KERNEL complex_lanes complex_sub(complex_lanes a, complex_lanes b) {
    return (complex_lanes){sub(a.re, b.re), sub(a.im, b.im)};
}

/* Turns z clockwise by turn / FFT_POINTS of a circle. */
KERNEL complex_lanes rotate(const mel_tables *tables, complex_lanes z, int turn) {
    int32_t cos_q31 = tables->cos_q31[turn], sin_q31 = tables->sin_q31[turn];
    return (complex_lanes){add(scale(z.re, cos_q31), scale(z.im, sin_q31)),
                           sub(scale(z.im, cos_q31), scale(z.re, sin_q31))};
}

/* Removes each frame's mean, applies the window, pads with zeros and makes the headroom. */
KERNEL void window_frames(const mel_tables *tables, mel_batch *batch) {
    lanes sum = splat(0), magnitude = splat(0);
    for (int hop = 0, n = 0; n < MYNA_WINDOW_SAMPLES; hop++) {
        for (int offset = 0; offset < MYNA_HOP_SAMPLES && n < MYNA_WINDOW_SAMPLES; offset++, n++) {
            lanes sample = load(&batch->emphasised_q14[offset][hop]);
            store(batch->fft[n], sample);
            sum = add(sum, shift_down(sample, splat(9)));
        }
    }
    const int32_t excess_q31 = (int32_t)(((int64_t)(512 - MYNA_WINDOW_SAMPLES) << 31) / MYNA_WINDOW_SAMPLES);
    lanes mean = add(sum, scale(sum, excess_q31));
    for (int n = 0; n < MYNA_WINDOW_SAMPLES; n++) {
        lanes sample = scale(sub(load(batch->fft[n]), mean), tables->window_q31[n]);
        store(batch->fft[n], sample);
        magnitude = or_magnitude(magnitude, sample);
    }
    store(batch->shift, shift_down(magnitude, splat(FFT_INPUT_BITS)));
    for (int lane = 0; lane < LANES; lane++) {
        batch->shift[lane] = batch->shift[lane] ? 32 - __builtin_clz((uint32_t)batch->shift[lane]) : 0;
    }
    lanes shift = load(batch->shift);
    for (int n = 0; n < MYNA_WINDOW_SAMPLES; n++) store(batch->fft[n], shift_down(load(batch->fft[n]), shift));
    for (int n = MYNA_WINDOW_SAMPLES; n < FFT_POINTS; n++) store(batch->fft[n], splat(0));
}

/* Radix 4, decimation in frequency, on even samples as real and odd samples as imaginary parts. */
KERNEL void complex_fft(const mel_tables *tables, mel_batch *batch) {
    for (int quarter = FFT_BINS / 4, stride = 2; quarter >= 1; quarter /= 4, stride *= 4) {
        for (int j = 0; j < quarter; j++) {
            for (int at = j; at < FFT_BINS; at += 4 * quarter) {
                complex_lanes a = load_point(batch, at), c = load_point(batch, at + 2 * quarter);
                complex_lanes b = load_point(batch, at + quarter), d = load_point(batch, at + 3 * quarter);
                complex_lanes even_sum = complex_add(a, c), even_gap = complex_sub(a, c);
                complex_lanes odd_sum = complex_add(b, d), turned_gap = {sub(b.im, d.im), sub(d.re, b.re)};
                complex_lanes first = complex_add(even_gap, turned_gap), second = complex_sub(even_sum, odd_sum);
                complex_lanes third = complex_sub(even_gap, turned_gap);
                store_point(batch, at, complex_add(even_sum, odd_sum));
                store_point(batch, at + quarter, j ? rotate(tables, first, j * stride) : first);
                store_point(batch, at + 2 * quarter, j ? rotate(tables, second, 2 * j * stride) : second);
                store_point(batch, at + 3 * quarter, j ? rotate(tables, third, 3 * j * stride) : third);
            }
        }
    }
}

/* Turns the packed transform into twice the real signal's spectrum. Bins 0 and FFT_BINS lie in no band. */
KERNEL void unpack_real_spectrum(const mel_tables *tables, mel_batch *batch) {
    for (int bin = 1; bin <= FFT_BINS / 2; bin++) {
        int low = tables->bin_position[bin], high = tables->bin_position[FFT_BINS - bin];
        complex_lanes a = load_point(batch, low), b = load_point(batch, high);
        complex_lanes even = {add(a.re, b.re), sub(a.im, b.im)};
        complex_lanes odd = rotate(tables, (complex_lanes){add(a.im, b.im), sub(b.re, a.re)}, bin);
        store_point(batch, high, complex_sub(even, odd)); /* conjugated, which the power ignores */
        store_point(batch, low, complex_add(even, odd));
    }
}

/* Each bin lies on the falling side of one triangle and the rising side of the next. */
KERNEL void sum_bands(const mel_tables *tables, mel_batch *batch) {
    wide_lanes falling = wide_zero();
    for (int edge = 0; edge <= MYNA_BANDS; edge++) {
        wide_lanes rising = wide_zero();
        for (int bin = tables->edge_bin[edge]; bin < tables->edge_bin[edge + 1]; bin++) {
            complex_lanes z = load_point(batch, tables->bin_position[bin]);
            complex_lanes share = {scale(z.re, tables->rise_q31[bin]), scale(z.im, tables->rise_q31[bin])};
            complex_lanes rest = complex_sub(z, share);
            rising = add_product(add_product(rising, z.re, share.re), z.im, share.im);
            falling = add_product(add_product(falling, z.re, rest.re), z.im, rest.im);
        }
        if (edge > 0) wide_store(batch->power_q30[edge - 1], falling);
        falling = rising;
    }
}

KERNEL void mel_power(const mel_tables *tables, mel_batch *batch) {
    window_frames(tables, batch);
    complex_fft(tables, batch);
    unpack_real_spectrum(tables, batch);
    sum_bands(tables, batch);
}
