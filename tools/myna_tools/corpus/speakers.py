"""Chooses the speakers that training is not to hear."""

import zlib
from collections import Counter
from collections.abc import Sequence

MOST_SHARE = 0.4  # of the recordings; a larger part cannot be spared


def speakers_to_set_aside(speakers: Sequence[str], share: float) -> set[str]:
    """From the speaker of each recording. Those who gave more than `share` alone are picked last, smallest first."""
    counts, wanted = Counter(speakers), share * len(speakers)
    chosen: set[str] = set()
    taken = 0
    for name in sorted(counts, key=lambda name: (max(counts[name], wanted), zlib.crc32(name.encode()))):
        if taken >= wanted / 2 and taken + counts[name] / 2 > wanted:
            break
        if taken + counts[name] <= max(MOST_SHARE, share) * len(speakers):
            chosen.add(name)
            taken += counts[name]
    return chosen
