"""Every random choice in training comes from a seeded generator, so that a run can be repeated and resumed."""

import math
from collections.abc import Sequence

import numpy as np

type Random = np.random.Generator


def pick[Item](items: Sequence[Item], random: Random) -> Item:
    return items[int(random.integers(len(items)))]


def log_uniform(lowest: float, highest: float, random: Random) -> float:
    return math.exp(random.uniform(math.log(lowest), math.log(highest)))
