"""Chooses a lesson's next item, so that what was wrong comes back sooner."""

from collections import Counter
from collections.abc import Sequence

# The chance of a miss is a running mean in which each attempt counts for half. One slip that was put right still
# leaves an item above a new one, and a second success takes it below.
NEW_MISS_CHANCE = 0.25
GAP_ITEMS = 2  # before a missed item returns; it grows with each miss, so that hard items never block the rest
MOST_RETURNS = 3


def _miss_chance(history: Sequence[bool]) -> float:
    chance = NEW_MISS_CHANCE
    for correct in history:
        chance = (chance + (not correct)) / 2
    return chance


class Schedule:
    """Items are known by their places in the lesson. `histories` has each one's verdicts so far, oldest first."""

    def __init__(self, histories: Sequence[Sequence[bool]]) -> None:
        self.waiting = sorted(range(len(histories)), key=lambda item: -_miss_chance(histories[item]))
        self.right_first_time = 0
        self._misses: Counter[int] = Counter()

    def advance(self, first_verdict: bool | None) -> None:
        """A turn's first verdict decides, for later ones had the hint's help. With none, the item was skipped."""
        item = self.waiting.pop(0)
        if first_verdict is False:
            self._misses[item] += 1
            if self._misses[item] <= MOST_RETURNS:
                self.waiting.insert(GAP_ITEMS * self._misses[item], item)
        elif first_verdict and not self._misses[item]:
            self.right_first_time += 1
