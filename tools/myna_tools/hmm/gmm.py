"""Estimates diagonal Gaussian mixtures from frames that belong to units by shares."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from myna.base.arrays import Floats, Int16s
from myna.model.mixtures import Mixtures

Growth = Literal["split", "k-means"]

SCORE_SCALE = 0.3
FRAMES_PER_COMPONENT = 40
MOST_FRAMES_PER_UNIT = 8000
VARIANCE_FLOOR = 0.05  # of features scaled to unit variance
PRIOR_FRAMES = 12  # of the whole unit's variance in each component's
SPLIT_DEVIATIONS = 0.2


@dataclass(frozen=True)
class Occupancy:
    """Rows of a frame, what it belongs to, and how likely that is."""

    frames: NDArray[np.intp]
    owners: Int16s
    chances: Floats

    def by_owner(self, count: int) -> list[tuple[NDArray[np.intp], Floats]]:
        order = np.argsort(self.owners, kind="stable")
        groups = np.split(order, np.searchsorted(self.owners[order], np.arange(count)))[1:]
        return [(self.frames[rows], self.chances[rows]) for rows in groups]


@dataclass(frozen=True)
class Mixture:
    means: Floats
    variances: Floats
    weights: Floats

    @staticmethod
    def of_unit(mixtures: Mixtures, unit: int) -> Mixture:
        rows = slice(mixtures.unit_ends[unit - 1] if unit else 0, mixtures.unit_ends[unit])
        return Mixture(mixtures.means[rows], mixtures.variances[rows], mixtures.weights[rows])

    def shares(self, frames: Floats) -> Floats:
        """The chance of each component, for each frame."""
        precisions = 1 / self.variances
        constants = np.log(self.weights) - 0.5 * (np.log(self.variances) + self.means**2 * precisions).sum(axis=1)
        logs = frames @ (self.means * precisions).T - frames**2 @ (0.5 * precisions).T + constants
        odds = np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -40))
        return odds / odds.sum(axis=1, keepdims=True)


def to_floats(features_q8: Int16s) -> Floats:
    return np.multiply(features_q8, 1 / 256, dtype=np.float32)


def _estimate(frames: Floats, shares: Floats, prior_variance: Floats | float) -> Mixture:
    """Components with almost no frames are dropped."""
    counts = shares.sum(axis=0)
    kept = counts >= min(3, counts.max())
    shares, counts = shares[:, kept], counts[kept, None] + np.float32(1e-3)
    means = shares.T @ frames / counts
    scatter = shares.T @ frames**2 - counts * means**2
    variances = np.maximum((scatter + PRIOR_FRAMES * prior_variance) / (counts + PRIOR_FRAMES), VARIANCE_FLOOR)
    return Mixture(means, variances, counts[:, 0] / counts.sum())


def _split(mixture: Mixture, components: int) -> Mixture:
    """Moves two copies of each of the heaviest components apart."""
    heaviest = np.argsort(-mixture.weights)[: components - len(mixture.weights)]
    rows = np.concatenate([np.arange(len(mixture.weights)), heaviest])
    means, weights = mixture.means[rows], mixture.weights[rows] / np.bincount(rows)[rows].astype(np.float32)
    shifts = SPLIT_DEVIATIONS * np.sqrt(mixture.variances[heaviest])
    means[heaviest] += shifts
    means[len(mixture.weights) :] -= shifts
    return Mixture(means, mixture.variances[rows], weights)


def _k_means(frames: Floats, chances: Floats, components: int) -> Floats:
    """Shares of 0 or 1."""
    centres = frames[np.random.default_rng(0).choice(len(frames), components, False, chances / chances.sum())]
    for _ in range(6):
        nearest = (frames @ centres.T - 0.5 * (centres**2).sum(axis=1)).argmax(axis=1)
        members = np.eye(components, dtype=np.float32)[nearest]
        centres = (members.T * chances) @ frames / (chances @ members + 1e-3)[:, None]
    return members


def _fit_unit(frames: Floats, chances: Floats, before: Mixture | None, components: int, growth: Growth) -> Mixture:
    single = _estimate(frames, chances[:, None], 1.0)
    components = min(components, int(chances.sum()) // FRAMES_PER_COMPONENT)
    if components <= 1:
        return single
    mixture, rounds = before or single, 1
    if len(mixture.weights) < components and growth == "k-means":
        mixture = _estimate(frames, _k_means(frames, chances, components) * chances[:, None], single.variances)
    elif len(mixture.weights) < components:
        mixture, rounds = _split(mixture, components), 4
    for _ in range(rounds):
        mixture = _estimate(frames, mixture.shares(frames) * chances[:, None], single.variances)
    return mixture


def fit_mixtures(
    features_q8: Int16s,
    occupancy: Occupancy,
    unit_count: int,
    components: int = 1,
    before: Mixtures | None = None,
    growth: Growth = "split",
) -> Mixtures:
    """One step on from `before`. Splitting at most doubles a unit's components. Few frames get few."""
    fitted = []
    for unit, (frames, chances) in enumerate(occupancy.by_owner(unit_count)):
        step, start = len(frames) // MOST_FRAMES_PER_UNIT + 1, Mixture.of_unit(before, unit) if before else None
        fitted.append(_fit_unit(to_floats(features_q8[frames[::step]]), chances[::step], start, components, growth))
    means, variances, weights = (np.concatenate([vars(each)[name] for each in fitted]) for name in vars(fitted[0]))
    return Mixtures(
        means, variances, weights, np.cumsum([len(each.weights) for each in fitted], dtype=np.int32), SCORE_SCALE
    )
