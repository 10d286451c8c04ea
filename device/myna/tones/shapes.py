"""The pitch that each tone should have, for drawing and for resynthesis."""

from collections.abc import Sequence

import numpy as np

from myna.tones.events import GradedSyllable
from myna.tones.voices import Voice

# A teacher's clear tones, which span an octave. A third tone rises again only at the end of a phrase.
SEMITONES: dict[int, list[float]] = {
    1: [5, 5],
    2: [-1.5, -1.5, 1.5, 6],
    3: [-2, -5, -6],
    4: [6, 4, -1, -6],
    5: [-1.5, -3],
}
FULL_THIRD_SEMITONES: list[float] = [-1, -4, -6, -6, -2]


def target_semitones(tone: int, ends_phrase: bool) -> list[float]:
    """From the middle of the voice, at even steps through the syllable."""
    return FULL_THIRD_SEMITONES if tone == 3 and ends_phrase else SEMITONES[tone]


def middle_hz(voice: Voice, heard: Sequence[GradedSyllable]) -> float | None:
    """Of the speaker's range. Until that is learned, the tones that were heard say where in it their pitch lay."""
    mean_semitones, spread = voice.pitch_range
    if spread:
        return round(100 * 2 ** (mean_semitones / 12), 1)
    octaves = [np.median(np.log2(each.contour_hz)) - np.mean(SEMITONES[each.tone]) / 12 for each in heard]
    return round(float(2 ** np.mean(octaves)), 1) if heard else None
