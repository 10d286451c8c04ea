import numpy as np
import pytest

from helpers import hiss, in_random_chunks
from myna.audio.mixing import Converter


def mixed(left, right, seed=0):
    converter, frames = Converter(16000), (np.column_stack([left, right]) / 32768).astype(np.float32)
    return np.concatenate([*map(converter.push, in_random_chunks(frames, seed, 3000)), converter.finish()])


def noise_like(samples, level, seed):
    return hiss(len(samples) / 16000, level, seed)


@pytest.mark.parametrize("gain", [1, 0.7])
def test_opposite_channels_do_not_cancel_whatever_the_size_of_the_blocks(order, gain):
    left, right = order + noise_like(order, 5, 1), noise_like(order, 5, 2) - gain * order
    samples = mixed(left, right)
    assert np.std(samples - (1 + gain) / 2 * order) < 0.01 * np.std(order)
    assert np.array_equal(mixed(left, right, seed=1), samples)


@pytest.mark.parametrize("delay", [0, 1, 5, 20])
def test_spaced_microphones_with_opposite_offsets_and_hum_are_averaged(order, delay):
    hum = 500 + 100 * np.sin(np.arange(len(order)) * 2 * np.pi * 50 / 16000)
    left = np.rint(order / 2 + hum + noise_like(order, 5, 1))
    right = np.rint(np.roll(order, delay) / 2 - hum + noise_like(order, 5, 2))
    assert np.array_equal(mixed(left, right), np.rint((left + right) / 2))


def test_the_phase_is_followed_when_it_changes(order):
    samples = mixed(np.tile(order, 2), np.concatenate([-order, order]))
    assert np.std(samples - np.tile(order, 2)) < 0.05 * np.std(order)
