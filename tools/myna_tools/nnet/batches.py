"""Training batches: many short episodes, packed end to end."""

import numpy as np

from myna.base.arrays import Floats, Int8s, Int16s, Int32s
from myna.features.frontend import BANDS, Normaliser
from myna.model.encoder import FRAMES_PER_TOKEN, WINDOW_TOKENS, encoder_input
from myna.model.network import NO_SOUND, quantise_features
from myna.search.graph import SILENCE
from myna_tools.common.randomness import Random
from myna_tools.hmm.alignment import FEATURE_FRAMES_PER_LABEL, UNKNOWN
from myna_tools.hmm.tying import to_units
from myna_tools.nnet.episodes import Episodes

LEAD_IN_SHARE = 0.15  # of the streaming network's episodes, in which the normaliser has settled on the noise


def _mask(frames: Int8s | Int16s, value: int, random: Random) -> None:
    for width in random.integers(0, 7, size=2):
        low = random.integers(BANDS - width + 1)
        frames[:, low : low + width] = value
    for start in random.integers(len(frames), size=random.poisson(len(frames) / 150)):
        frames[start : start + random.integers(2, 9)] = value


def _units(labels: Int16s, tying: Int16s) -> Int16s:
    return to_units(labels[FEATURE_FRAMES_PER_LABEL - 1 :: FEATURE_FRAMES_PER_LABEL], tying)


def draw_stream(
    episodes: Episodes, prior_q8: Int16s, tying: Int16s, frames: int, random: Random
) -> tuple[Int8s, Int16s]:
    """The streaming network's input for `frames` frames, and the unit of each output."""
    features = np.full((frames, BANDS), NO_SOUND, np.int8)
    labels = np.full(frames, SILENCE, np.int16)
    normaliser = Normaliser(prior_q8)
    at = 0
    while at < frames:
        log_mel_q8, spoken = (each[: frames - at] for each in episodes.draw(random, LEAD_IN_SHARE))
        if random.random() < 0.75:  # otherwise the mean is the last speaker's, as it is at a kiosk
            normaliser.reset()
        span = slice(at, at + len(spoken))
        features[span], labels[span] = quantise_features(normaliser.push(log_mel_q8)[0]), spoken
        if random.random() < 0.5:
            _mask(features[span], 0, random)
        # The gaps teach the network the edges of a stream.
        at = span.stop + (int(4 + random.exponential(12)) if random.random() < 0.5 else 0)
    labels[-20:] = UNKNOWN  # the network cannot look past the end of the batch
    return features, _units(labels, tying)


def draw_windows(episodes: Episodes, tying: Int16s, frames: int, random: Random) -> tuple[Floats, Int32s, Int16s]:
    """The encoder's input for `frames` frames, the tokens in each window, and the unit of each token."""
    windows, units = [], []
    while frames >= FRAMES_PER_TOKEN:
        log_mel_q8, labels = episodes.draw(random)
        kept = min(len(labels), WINDOW_TOKENS * FRAMES_PER_TOKEN, frames) // FRAMES_PER_TOKEN * FRAMES_PER_TOKEN
        span = slice(0, kept) if random.random() < 0.5 else slice(-kept, None)
        if random.random() < 0.35:
            _mask(log_mel_q8, int(np.median(log_mel_q8)), random)
        windows.append(encoder_input(log_mel_q8[span]))
        units.append(_units(labels[span], tying))
        frames -= kept
    return np.concatenate(windows), np.array(list(map(len, windows)), np.int32), np.concatenate(units)
