import numpy as np
import pytest

import myna
from helpers import ORDER, hiss, in_random_chunks, json_lines, run_myna
from myna.base.native import lib
from myna.features.pitch import FRAME, PitchTracker, xie_hz

METHODS = ["sift", "rapt"]


def voice(hz, peak=8000, lowest_harmonic=1):
    phase = 2 * np.pi * np.cumsum(hz) / 16000
    wave = sum(np.sin(k * phase) / k * (k * hz < 7000) for k in range(lowest_harmonic, 40))
    return (wave / np.abs(wave).max() * peak).astype(np.int16)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("hz", [61, 75, 110, 220, 333, 470, 595])
@pytest.mark.parametrize("peak", [150, 32767])
def test_a_held_note_across_the_range(method, hz, peak):
    found = myna.pitch(voice(np.full(16000, hz), peak), method).hz[5:-5]
    assert np.abs(found / hz - 1).max() < 0.02


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("lowest_harmonic", [1, 3])
def test_a_glide_is_followed_on_time_even_without_its_lowest_harmonics(method, lowest_harmonic):
    hz = np.geomspace(220, 110, 6400)
    padded = np.pad(voice(hz, lowest_harmonic=lowest_harmonic), 3200) + hiss(0.8)
    found = myna.pitch(padded, method)
    inside, outside = np.abs(found.times - 0.4) < 0.17, np.abs(found.times - 0.4) > 0.24
    assert np.abs(found.hz[inside] / hz[np.rint(found.times[inside] * 16000 - 3200).astype(int)] - 1).max() < 0.015
    assert not found.hz[outside].any()
    assert found.contour_hz.min() >= 60
    assert found.strength[inside].min() > 0.8 > found.strength[outside].mean() * 1.5


@pytest.mark.parametrize("samples", [np.zeros(8000, np.int16), np.full(8000, 9000, np.int16), hiss(2, 3000)])
def test_silence_and_hiss_are_unvoiced(samples):
    assert not myna.pitch(samples).hz.any()


@pytest.mark.parametrize("count", [0, 399, 400, 559, 560, 5000])
def test_frames_match_the_filterbanks(order, count):
    assert len(myna.pitch(order[:count]).times) == len(myna.mfcc(order[:count]))


@pytest.mark.parametrize("method", METHODS)
def test_neither_chunks_nor_simd_change_a_bit(order, method):
    tracker = PitchTracker(method, lib.MYNA_SIMD_PLAIN)
    frames = [*map(tracker.push, in_random_chunks(order, 0, 700)), tracker.push(order[:0], last=True)]
    assert np.array_equal(np.concatenate(frames), PitchTracker(method).push(order, last=True))


def test_xies_recipe_drops_runaways_and_quiet_or_hissing_frames():
    frames = np.zeros(30, FRAME)
    frames["local_hz_q5"], frames["magnitude"] = 200 * 32, 1000
    frames["local_hz_q5"][12] = 400 * 32
    frames["magnitude"][:5], frames["zero_crossings"][25:] = 10, 90
    assert xie_hz(frames).tolist() == [0] * 5 + [200] * 20 + [0] * 5


def test_the_command(order, tmp_path):
    done = run_myna("pitch", "--json", "--method", "rapt", ORDER, tmp_path / "missing.wav")
    line, missing = json_lines(done)
    assert np.allclose(np.diff(line["times"]), 0.01)
    assert np.allclose(line["hz"], myna.pitch(order, "rapt").hz, atol=0.06)
    assert (missing["status"], done.returncode) == ("error", 1)
