"""Maximum likelihood linear regression: moves all the means of a model by what a little of one voice shows."""

from dataclasses import replace

import numpy as np

from myna.base.arrays import Int16s
from myna.model.mixtures import Mixtures
from myna_tools.hmm.gmm import Mixture, Occupancy, to_floats

PRIOR_FRAMES = 150  # the pull towards no change, which keeps a few seconds of speech from ruining the model
OFFSET_PRIOR_FRAMES = 20
WIDEST_MEAN = 12


def adapt_means(mixtures: Mixtures, features_q8: Int16s, occupancy: Occupancy, units: range) -> Mixtures:
    """One affine transform, learned from and applied to `units`."""
    counts, sums = np.zeros(len(mixtures.weights)), np.zeros(mixtures.means.shape)
    starts, groups = [0, *mixtures.unit_ends], occupancy.by_owner(len(mixtures.unit_ends))
    for unit in units:
        frames, rows = to_floats(features_q8[groups[unit][0]]), slice(starts[unit], starts[unit + 1])
        shares = Mixture.of_unit(mixtures, unit).shares(frames) * groups[unit][1][:, None]
        counts[rows], sums[rows] = shares.sum(axis=0), shares.T @ frames
    extended = np.column_stack([mixtures.means, np.ones(len(counts))])
    prior = np.diag([PRIOR_FRAMES] * mixtures.means.shape[1] + [OFFSET_PRIOR_FRAMES])
    errors = (sums - counts[:, None] * mixtures.means) / mixtures.variances
    # Variances are diagonal, so each dimension's change is a least-squares problem of its own.
    changes = [
        np.linalg.solve((extended.T * (counts / variances)) @ extended + prior, extended.T @ error)
        for variances, error in zip(mixtures.variances.T, errors.T, strict=True)
    ]
    means, rows = mixtures.means.copy(), slice(starts[units[0]], starts[units[-1] + 1])
    means[rows] = np.clip(means[rows] + extended[rows] @ np.transpose(changes), -WIDEST_MEAN, WIDEST_MEAN)
    return replace(mixtures, means=means)
