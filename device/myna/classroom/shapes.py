"""The pitch that each tone should have, for drawing and for resynthesis."""

from collections.abc import Sequence

import numpy as np

from myna.events import GradedSyllable
from myna.plotting import FULL_THIRD_LEVELS, SEMITONES_A_LEVEL, TARGET_LEVELS
from myna.tones.voices import Voice

MIDDLE_LEVEL = 3


def target_semitones(tone: int, ends_phrase: bool) -> list[float]:
    """From the middle of the voice, at even steps through the syllable."""
    levels = FULL_THIRD_LEVELS if tone == 3 and ends_phrase else TARGET_LEVELS[tone]
    return [round((level - MIDDLE_LEVEL) * SEMITONES_A_LEVEL, 1) for level in levels]


def middle_hz(voice: Voice, heard: Sequence[GradedSyllable]) -> float | None:
    """Of the speaker's range. Until that is learned, the tones that were heard say where in it their pitch lay."""
    mean_semitones, spread = voice.pitch_range
    if spread:
        return round(100 * 2 ** (mean_semitones / 12), 1)
    octaves = [np.median(np.log2(each.contour_hz)) - np.mean(target_semitones(each.tone, False)) / 12 for each in heard]
    return round(float(2 ** np.mean(octaves)), 1) if heard else None
