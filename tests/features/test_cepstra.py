"""The classic features, the mixtures and the sum over paths, each against floating point."""

import itertools

import numpy as np
import pytest

from helpers import in_random_chunks
from myna.base.native import lib
from myna.features.frontend import BANDS, log_mel
from myna.features.stream import CEPSTRA, cepstrum_for
from myna.model.mixtures import Mixtures, MixtureScorer
from myna.search.graph import FINAL, StateGraph
from myna.search.viterbi import Search, SearchConfig

DCT = np.sqrt(np.r_[1, [2] * 12][:, None] / BANDS) * np.cos(
    np.pi * np.arange(13)[:, None] * (np.arange(BANDS) + 0.5) / BANDS
)
TO_MEL_SCALE = np.sqrt(2 * BANDS) / np.log(2)


def cepstra(kind, log_mel_q8):
    return cepstrum_for(kind).push(log_mel_q8, last=True) / 64


def all_pole_cepstrum(lags):
    taps = np.linalg.solve(
        lags[np.abs(np.subtract.outer(range(12), range(12)))] + lags[0] / 2**14 * np.eye(12), lags[1:]
    )
    return 2 * np.fft.irfft(-np.log(np.abs(np.fft.rfft(np.r_[1, -taps], 4096))))[1:13] * TO_MEL_SCALE


@pytest.mark.parametrize(("kind", "width"), list(zip(CEPSTRA, [12, 38, 39, 39, 39, 25], strict=True)))
def test_each_kind_has_its_width_however_the_stream_is_cut(order, kind, width):
    frames, stage = log_mel(order), cepstrum_for(kind)
    pieces = [stage.push(each) for each in in_random_chunks(frames, 0, 7)] + [stage.push(frames[:0], last=True)]
    assert np.array_equal(np.concatenate(pieces) / 64, cepstra(kind, frames))
    assert cepstra(kind, frames).shape == (len(frames), width)


def test_the_mfcc_variants(order):
    frames = log_mel(order)
    lifter = (1 + 12 * np.sin(np.pi * np.arange(1, 13) / 24)) / 13
    assert np.allclose(cepstra("mfcc12", frames), frames / 256 @ DCT[1:].T * lifter, atol=0.03)
    assert np.array_equal(cepstra("mfcc38", frames), cepstra("mfcc39", frames)[:, 1:])


def test_local_features_are_slopes_in_time_and_frequency(order):
    frames = log_mel(order)
    padded = np.pad(frames / 256, 1, "edge")
    in_time, in_frequency = (padded[2:, 1:-1] - padded[:-2, 1:-1]) / 2, (padded[1:-1, 2:] - padded[1:-1, :-2]) / 2
    assert np.allclose(cepstra("lf25", frames), np.hstack([in_time @ DCT.T, in_frequency @ DCT[:12].T]), atol=0.04)


def test_plp_matches_floating_point(order):
    frames = log_mel(order)
    hz = 700 * np.expm1(np.linspace(np.log1p(60 / 700), np.log1p(7600 / 700), BANDS + 2)[1:-1])
    loudness = (2 ** (frames / 256) * hz**2 * (hz**2 + 1.44e6) / (hz**2 + 1.6e5) ** 2 / (hz**2 + 9.61e6)) ** (1 / 3)
    lags = loudness @ np.cos(np.pi * np.arange(13)[:, None] * (np.arange(BANDS) + 0.5) / BANDS).T
    assert np.allclose(cepstra("plp", frames)[:, 1:13], list(map(all_pole_cepstrum, lags)), atol=0.1)


def test_lpcc_follows_linear_prediction_of_the_samples(order):
    emphasised = order[1:] - 0.97 * order[:-1]
    windows = np.lib.stride_tricks.sliding_window_view(emphasised, 400)[::160] * np.hanning(400)
    loud = np.flatnonzero(windows.std(axis=1) > np.median(windows.std(axis=1)))
    spectra = np.abs(np.fft.rfft(windows[loud], 1024)) ** 2 * (np.arange(513) < 7600 / 8000 * 512)
    expected = np.array([all_pole_cepstrum(lags[:13]) for lags in np.fft.irfft(spectra)])
    found = cepstra("lpcc", log_mel(order))[loud, 1:13]
    assert min(np.corrcoef(found[:, k], expected[:, k])[0, 1] for k in range(8)) > 0.9


@pytest.mark.parametrize("width", [1, 25, 48])
def test_mixtures_match_floating_point_on_every_instruction_set(width):
    random = np.random.default_rng(width)
    ends = np.cumsum(random.integers(1, 20, 7))
    means, variances = random.normal(size=(ends[-1], width)), random.uniform(0.3, 2, (ends[-1], width))
    mixtures, features_q8 = (
        Mixtures(means, variances, random.uniform(0.1, 1, ends[-1]), ends, 0.5),
        random.normal(0, 256, (50, width)).astype(np.int16),
    )
    logs = np.log(mixtures.weights) - 0.5 * (
        (features_q8[:, None] / 256 - means) ** 2 / variances + np.log(variances)
    ).sum(axis=2)
    expected = 0.5 * np.logaddexp.reduceat(logs, np.r_[0, ends[:-1]], axis=1)
    found = MixtureScorer(mixtures).score(features_q8)
    assert np.abs(found / 64 - (expected - expected.max(axis=1, keepdims=True))).max() < 0.35
    assert np.array_equal(found, MixtureScorer(mixtures, lib.MYNA_SIMD_PLAIN).score(features_q8))
    some = MixtureScorer(mixtures).score(features_q8, np.array([2, 5], np.int16))
    assert np.abs((some[:, 2] - some[:, 5]) - (found[:, 2] - found[:, 5])).max() <= 1


@pytest.mark.parametrize(
    ("name", "value"), [("means", np.nan), ("means", 13), ("variances", 0), ("weights", 0), ("unit_ends", 9)]
)
def test_damaged_mixtures_are_refused(name, value):
    arrays = {
        "means": np.zeros((4, 3)),
        "variances": np.ones((4, 3)),
        "weights": np.ones(4),
        "unit_ends": np.array([1, 4]),
    }
    MixtureScorer(Mixtures(**arrays, scale=1))
    arrays[name][0] = value
    with pytest.raises(ValueError, match="invalid"):
        MixtureScorer(Mixtures(**arrays, scale=1))


@pytest.mark.parametrize("seed", range(5))
def test_the_sum_over_paths_matches_listing_them(seed):
    random = np.random.default_rng(seed)
    costs_q6 = np.where(random.random((4, 4)) < 0.6, random.integers(0, 200, (4, 4)), np.inf)
    np.fill_diagonal(costs_q6, np.inf)
    costs_q6[0, 0], costs_q6[0, 3] = 0, 100
    arcs = np.array([(target, 0, costs_q6[source, target]) for source, target in np.argwhere(costs_q6 < np.inf)])
    firsts = np.r_[0, np.cumsum((costs_q6 < np.inf).sum(axis=1))[:-1]]
    graph = StateGraph(np.column_stack([range(4), [0, 0, FINAL, FINAL], firsts]), arcs, [])
    scores_q6 = random.integers(-300, 0, (5, 4)).astype(np.int16)
    np.fill_diagonal(costs_q6, 0)
    paths = np.array([path for path in itertools.product(range(4), repeat=5) if path[-1] >= 2])
    before = np.pad(paths[:, :-1], ((0, 0), (1, 0)))
    chances = np.exp((scores_q6[range(5), paths] - costs_q6[before, paths]).sum(axis=1) / 64)
    total, cells_q8 = Search(graph, 4, SearchConfig(64, 4, 5)).sum_paths(scores_q6)
    assert total == pytest.approx(np.log(chances.sum()), abs=0.05)
    assert np.allclose(np.exp(cells_q8 / 256), np.tensordot(chances, np.eye(4)[paths], 1) / chances.sum(), atol=0.02)
