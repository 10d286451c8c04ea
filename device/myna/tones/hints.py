"""One piece of advice for a wrong tone, from what the learner's pitch did."""

import numpy as np

from myna.base.arrays import Floats
from myna.mandarin.prompts import NEUTRAL

NOTICEABLE_SEMITONES = 1.5
COULD_NOT_HEAR = "Could not hear this syllable's tone clearly. Say it again, a little slower and nearer the microphone."


def _amount(semitones: float) -> str:
    return f"{abs(semitones):.0f} semitones"  # never under two, after NOTICEABLE_SEMITONES


def hint(wanted: int, contour: Floats, seconds: float) -> str:
    """`contour` is the syllable's pitch in semitones at even steps."""
    start, _, _, end = (float(np.median(quarter)) for quarter in np.array_split(contour, 4))
    lowest = float(np.quantile(contour, 0.1))
    change, dip, recovery = end - start, start - lowest, end - lowest
    dipped = min(dip, recovery) >= NOTICEABLE_SEMITONES
    level = not dipped and abs(change) < NOTICEABLE_SEMITONES
    if dipped:
        seen = f"Your pitch dipped {_amount(dip)} and came back up."
    elif level:
        seen = "Your pitch stayed level."
    else:
        seen = f"Your pitch {'rose' if change > 0 else 'fell'} {_amount(change)}."
    fell, rose = not dipped and change <= -NOTICEABLE_SEMITONES, not dipped and change >= NOTICEABLE_SEMITONES

    if wanted == NEUTRAL:
        return f"You stressed it for {seconds:.1f} s. Make the neutral tone short and light."
    if wanted == 1:
        advice = "Hold it higher, near the top of your voice." if level else "Start high and hold it level."
    elif wanted == 2 and dipped:
        advice = "Start in the middle of your voice and rise at once."
    elif wanted == 2:
        advice = "Rise further, to the top of your voice." if rose else "Rise to the end, as in asking 'what?'."
    elif wanted == 3 and (rose or dipped):
        advice = "Go lower and stay there longer before you rise."
    elif wanted == 3:
        advice = "Start lower and stay low." if fell else "Drop to the bottom of your voice."
    else:
        advice = "Start higher and fall all the way." if fell else "Start high and fall sharply, as in a firm 'no!'."
    return f"{seen} {advice}"
