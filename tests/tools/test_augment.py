import numpy as np
import pytest

from helpers import synthesised

pytest.importorskip("scipy", reason="needs the train extra")

from myna_tools.augment.augmenter import FOR_NETWORKS, Augmenter, Severity
from myna_tools.augment.filters import filtered, made_up_echo, rms, room_response

NOTHING = {
    "fastest": 1,
    "child_share": 0,
    "room_share": 0,
    "least_direct_db": 0,
    "noise_share": 0,
    "snr_db": (9, 10, 11),
}


def augmenter(**severity):
    return Augmenter([], [], synthesised("other"), Severity(**NOTHING | severity))


def tone(hz):
    return np.pad(np.sin(2 * np.pi * hz / 16000 * np.arange(16000, dtype=np.float32)), (0, 16000))


@pytest.mark.parametrize("seed", range(5))
def test_noise_is_set_against_the_speaking_part(seed):
    random = np.random.default_rng(seed)
    heard = augmenter(noise_share=1).surround(tone(500), random, slice(0, 16000)).astype(np.float32)
    spectrum = np.abs(np.fft.rfft(heard[:16000])) ** 2 / 16000**2 * 2
    speech = spectrum[498:503].sum()
    assert 10 * np.log10(speech / (rms(heard) ** 2 - speech / 2)) == pytest.approx(10, abs=1.5)


@pytest.mark.parametrize("seed", range(8))
def test_a_telephone_passes_nothing_above_4_khz_and_keeps_the_length(seed):
    heard = augmenter(telephone_share=1).surround(tone(1000) + tone(6000), np.random.default_rng(seed))
    spectrum = np.abs(np.fft.rfft(heard))
    assert len(heard) == 32000
    assert spectrum[12000] < 1e-2 * spectrum[2000]


def test_clipping_reaches_full_scale():
    heard = augmenter(clipped_share=1).surround(tone(500), np.random.default_rng(0))
    assert np.mean(np.abs(heard[:16000]) == 32767) > 0.3


def test_a_room_keeps_onsets_in_place_and_has_the_echo_that_is_asked_for():
    random, click = np.random.default_rng(0), np.eye(1, 32000, 1000, np.float32)[0]
    heard = filtered(click, np.zeros(64), room_response(made_up_echo(random), -10, random))
    assert np.flatnonzero(np.abs(heard) > 1e-4)[0] == 1000
    assert 10 * np.log10(heard[1000] ** 2 / np.sum(heard[1001:] ** 2)) == pytest.approx(-10, abs=0.1)


def test_the_same_seed_gives_the_same_recording_at_its_speed(order):
    harsh = Augmenter([synthesised("hello"), np.zeros(9, np.int16)], [np.zeros(9, np.int16)], order, FOR_NETWORKS)
    for seed in range(20):
        (first, speed), (second, _) = (harsh.distort(order, np.random.default_rng(seed)) for _ in range(2))
        assert np.array_equal(first, second)
        assert len(first) == pytest.approx(len(order) / speed, abs=2)
