"""Ties the contexts of each half phone into acoustic units, from data alone, so it needs no phonetic questions."""

import numpy as np
from numpy.typing import NDArray

from myna.base.arrays import Floats, Int16s
from myna.search.graph import SILENCE

BACK_OFF_FRAMES = 15


def context_free_tying(phone_count: int) -> Int16s:
    """Silence, then two units for each phone."""
    units = 2 * np.arange(phone_count) - np.array([[1], [0]])
    return np.repeat(np.maximum(units, SILENCE)[:, :, None], phone_count, axis=2).astype(np.int16)


def with_middles(halves: Int16s) -> Int16s:
    """Makes three states of two. Silence gets units 1, 0 and 2, and each other phone a middle unit of its own."""
    middles = np.broadcast_to(halves.max() + 2 + np.arange(halves.shape[1])[:, None], halves.shape[1:])
    units = np.stack([halves[0] + 2, middles, halves[1] + 2]).astype(np.int16)
    units[:, SILENCE] = [[1], [SILENCE], [2]]
    return units


def unshare(units: Int16s) -> Int16s:
    """Gives each phone units of its own, where a borrowed model has let several phones share them."""
    owners = np.arange(units.shape[1])[:, None]
    return (
        np.unique(units.astype(int) * units.shape[1] + owners, return_inverse=True)[1]
        .reshape(units.shape)
        .astype(np.int16)
    )


def _merges(means: Floats, counts: NDArray[np.float64]) -> list[tuple[float, int, int]]:
    """Ward's clustering down to one group: the cost, the group kept and the group absorbed, for each step."""
    means, counts, alive = means.copy(), counts.copy(), list(range(len(means)))
    steps: list[tuple[float, int, int]] = []
    while len(alive) > 1:
        centres, sizes = means[alive], counts[alive]
        costs = ((centres[:, None] - centres) ** 2).sum(axis=2) / (1 / sizes[:, None] + 1 / sizes)
        np.fill_diagonal(costs, np.inf)
        kept, absorbed = (alive[at] for at in divmod(int(costs.argmin()), len(alive)))
        means[kept] = np.average(means[[kept, absorbed]], axis=0, weights=counts[[kept, absorbed]])
        counts[kept] += counts[absorbed]
        alive.remove(absorbed)
        steps.append((float(costs.min()), kept, absorbed))
    return steps


def tie_contexts(features: Floats, labels: Int16s, phone_count: int, unit_count: int) -> Int16s:
    """Gives `units[half, phone, neighbour]`. An unseen context sounds as the phone plus the neighbour's usual pull."""
    shape = (2, phone_count, phone_count)
    speech = labels > SILENCE
    features, labels = features[speech], labels[speech]
    counts = np.bincount(labels, minlength=np.prod(shape)).reshape(*shape, 1)
    sums = np.stack([np.bincount(labels, column, np.prod(shape)) for column in features.T], axis=1).reshape(*shape, -1)
    phone_means = sums.sum(axis=2, keepdims=True) / (counts.sum(axis=2, keepdims=True) + 1)
    pulls = (sums - counts * phone_means).sum(axis=1, keepdims=True) / (counts.sum(axis=1, keepdims=True) + 1)
    means = (sums + BACK_OFF_FRAMES * (phone_means + pulls)) / (counts + BACK_OFF_FRAMES)
    means /= (features - means.reshape(-1, features.shape[1]).astype(np.float32)[labels]).std(axis=0)
    # A damped count keeps a few very frequent words from taking most of the units.
    weights = (counts[..., 0] + BACK_OFF_FRAMES) ** 0.7

    halves = [(half, phone) for phone in range(SILENCE + 1, phone_count) for half in range(2)]
    merges = {key: _merges(means[key], weights[key]) for key in halves}
    costs = sorted((cost for steps in merges.values() for cost, _, _ in steps), reverse=True)
    highest_cost = costs[min(unit_count - 1 - len(halves), len(costs) - 1)]
    units = np.full(shape, SILENCE, np.int16)
    for key, steps in merges.items():
        groups = np.arange(phone_count)
        for cost, kept, absorbed in steps:
            if cost <= highest_cost:
                groups[groups == absorbed] = kept
        units[key] = units.max() + 1 + np.unique(groups, return_inverse=True)[1]
    return units


def to_units(labels: Int16s, tying: Int16s) -> Int16s:
    """Negative labels stay negative."""
    return np.where(labels < 0, labels, tying.ravel()[labels])
