"""Diagonal Gaussian mixtures, trained and scored by each frame's best component."""

from dataclasses import dataclass

import numpy as np

from myna.native import Floats, Int16s

FRAMES_PER_COMPONENT = 40
MOST_FRAMES_PER_UNIT = 6000
VARIANCE_FLOOR = 0.02  # of features scaled to unit variance


def _moments(features: Floats) -> Floats:
    return np.column_stack([features**2, features, np.ones(len(features), np.float32)])


def _gaussian(features: Floats, share: float) -> Floats:
    """Weights that turn a frame's moments into its log density. One frame of prior keeps an empty set defined."""
    mean = features.sum(axis=0) / (len(features) + 1)
    variance = np.maximum((((features - mean) ** 2).sum(axis=0) + 1) / (len(features) + 1), VARIANCE_FLOOR)
    constant = np.log(share) - 0.5 * np.sum(np.log(variance) + mean**2 / variance)
    return np.concatenate([-0.5 / variance, mean / variance, [constant]]).astype(np.float32)


def _fit_mixture(features: Floats, components: int) -> Floats:
    """Grows by splitting each component along its widest dimension. Repeats fill the unused rows."""
    moments = _moments(features)
    weights = _gaussian(features, 1)[None]
    owners = np.zeros(len(features), np.intp)
    for _ in range(min(components, max(1, len(features) // FRAMES_PER_COMPONENT)).bit_length() - 1):
        for owner in np.unique(owners):
            members = features[owners == owner]
            widest = members[:, members.var(axis=0).argmax()]
            owners[owners == owner] += len(weights) * (widest > widest.mean())
        for _ in range(3):
            groups = [features[owners == owner] for owner in np.unique(owners)]
            weights = np.stack([_gaussian(group, len(group) / len(features)) for group in groups])
            owners = (moments @ weights.T).argmax(axis=1)
    return np.resize(weights, (components, weights.shape[1]))


@dataclass(frozen=True)
class Mixtures:
    weights: Floats  # component, unit, moment

    @staticmethod
    def fit(features: Floats, units: Int16s, unit_count: int, components: int) -> "Mixtures":
        """Frames with a negative unit are left out."""
        order = np.argsort(units, kind="stable")
        groups = np.split(order, np.searchsorted(units[order], np.arange(unit_count)))[1:]
        thinned = (frames[:: len(frames) // MOST_FRAMES_PER_UNIT + 1] for frames in groups)
        return Mixtures(np.stack([_fit_mixture(features[frames], components) for frames in thinned], axis=1))

    def score(self, features: Floats, units: Int16s) -> Floats:
        scores: Floats = (_moments(features) @ self.weights[:, units].transpose(0, 2, 1)).max(axis=0)
        return scores
