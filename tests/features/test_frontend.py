import numpy as np
import pytest

import myna
from helpers import hiss, in_random_chunks
from myna.base.native import lib
from myna.features.frontend import BANDS, DB_PER_Q8, Cepstrum, Filterbank, Normaliser, log_mel


def float_log_mel_db(samples):
    signal = samples.astype(float)
    emphasised = signal - 15892 / 16384 * np.r_[signal[0], signal[:-1]]
    frames = np.lib.stride_tricks.sliding_window_view(emphasised, 400)[::160]
    window = np.sin(np.pi * (np.arange(400) + 0.5) / 400) ** 2
    power = np.abs(np.fft.rfft((frames - frames.mean(axis=1, keepdims=True)) * window, 512)) ** 2
    mels = np.log1p(np.r_[60, 7600, np.arange(257) * 31.25] / 700)
    bands = (mels[2:] - mels[0]) / (mels[1] - mels[0]) * (BANDS + 1)
    return 10 * np.log10(np.maximum(1, power @ np.maximum(0, 1 - np.abs(bands[:, None] - np.arange(1, BANDS + 1)))))


def float_deltas(rows):
    return sum(step * (rows[2 + step : len(rows) - 2 + step]) for step in (-2, -1, 1, 2)) / 10


@pytest.mark.parametrize("peak", [20, 200, 2000, 32767])
def test_speech_matches_floating_point_from_whisper_to_full_scale(order, peak):
    samples = np.rint(order / np.abs(order).max() * peak).astype(np.int16)
    error_db = np.abs(log_mel(samples) * DB_PER_Q8 - float_log_mel_db(samples))
    assert error_db.mean() < 0.02
    assert error_db.max() < 1


@pytest.mark.parametrize("period", [3, 4, 16, 50, 400])
def test_full_scale_square_waves_do_not_overflow(period):
    samples = np.where(np.arange(4000) % period < period / 2, 32767, -32768).astype(np.int16)
    expected = float_log_mel_db(samples)
    within_range = expected > expected.max() - 80
    assert np.abs(log_mel(samples) * DB_PER_Q8 - expected)[within_range].max() < 0.1


def test_mfcc_and_deltas_match_floating_point(order):
    dct = np.cos(np.pi * np.arange(13) * (np.arange(BANDS)[:, None] + 0.5) / BANDS) * np.sqrt(2 / BANDS)
    dct[:, 0] /= np.sqrt(2)
    cepstra = np.pad(float_log_mel_db(order) @ dct, ((4, 4), (0, 0)), mode="edge")
    expected = np.hstack([cepstra[4:-4], float_deltas(cepstra)[2:-2], float_deltas(float_deltas(cepstra))])
    assert myna.mfcc(order).shape == (len(expected), 13)
    assert np.abs(myna.mfcc(order, deltas=2) - expected).max() < 0.4


def test_simd_is_bit_exact_with_plain_c(order):
    if lib.myna_simd_best() == lib.MYNA_SIMD_PLAIN:
        pytest.skip("this processor has neither AVX2 nor NEON")
    random = np.random.default_rng(0)
    for samples in [order, *((random.integers(-32768, 32768, 3000) >> bits).astype(np.int16) for bits in range(16))]:
        assert np.array_equal(Filterbank().push(samples), Filterbank(lib.MYNA_SIMD_PLAIN).push(samples))


@pytest.mark.parametrize("longest", [3, 161, 1500, 20000])
def test_chunk_size_changes_nothing(order, longest):
    def features(chunks):
        filterbank, normaliser, cepstrum = Filterbank(), Normaliser(np.full(BANDS, 6000, np.int16)), Cepstrum(13, 2)
        rows = [cepstrum.push(normaliser.push(filterbank.push(chunk))[0]) for chunk in chunks]
        return np.concatenate([*rows, cepstrum.push(np.zeros((0, BANDS), np.int16), last=True)])

    assert np.array_equal(features(in_random_chunks(order[:24000], 1, longest)), features([order[:24000]]))


def test_an_offset_changes_nothing(order):
    assert np.abs(log_mel(order + np.int16(5000)) - log_mel(order)).mean() * DB_PER_Q8 < 0.02


def test_the_mean_starts_from_the_prior_and_follows_speech_alone(order):
    prior_q8 = np.linspace(5000, 7000, BANDS).astype(np.int16)
    room_q8 = log_mel(hiss(3))
    assert np.array_equal(Normaliser(prior_q8).push(room_q8)[0], room_q8 - prior_q8)

    speech_q8 = log_mel(order + hiss(len(order) / 16000)) + np.int16(2000)
    loud, quiet = (Normaliser(prior_q8).push(speech_q8 - np.int16(drop))[0] for drop in (0, 1700))
    assert np.abs(loud[-50:] - quiet[-50:]).max() * DB_PER_Q8 < 1


def test_the_floor_follows_a_room_that_gets_louder():
    above_floor_q8 = Normaliser(np.zeros(BANDS, np.int16)).push(log_mel(np.r_[hiss(1), hiss(3, 300)]))[1]
    assert above_floor_q8[110] * DB_PER_Q8 > 25
    assert above_floor_q8[-50:].max() * DB_PER_Q8 < 4


def test_too_few_samples_give_no_frames():
    assert myna.mfcc(np.zeros(399, np.int16), deltas=2).shape == (0, 39)


@pytest.mark.parametrize("samples", [np.zeros(800), np.zeros((800, 2), np.int16)])
def test_other_arrays_are_refused(samples):
    with pytest.raises(ValueError, match="int16"):
        myna.mfcc(samples)
