"""The fastest other implementation found of each kernel, through its Python binding."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import librosa
import numpy as np
from pocketsphinx import Decoder
from sklearn.mixture import GaussianMixture

from myna.base.arrays import Int16s
from myna.features.frontend import SAMPLE_RATE_HZ
from myna.model.mixtures import Mixtures
from pocketsphinx_peer import decode, tuned_decoder

# pysptk imports this, which setuptools no longer has, only to find its example recording.
sys.modules.setdefault("pkg_resources", ModuleType("pkg_resources"))
import pysptk  # noqa: E402

POCKETSPHINX = Path(__file__).with_name("pocketsphinx_peer.py")
FRAMES: dict[str, Any] = {"sr": SAMPLE_RATE_HZ, "n_fft": 512, "win_length": 400, "hop_length": 160, "n_mels": 40}


def decoder(grammar: Path) -> Callable[[Int16s], str]:
    return partial(decode, tuned_decoder(str(grammar)))


def aligner() -> Callable[[tuple[Int16s, str]], str]:
    """Of words only. Its states would take a second pass."""
    engine = Decoder(lm=None, bestpath=False, loglevel="FATAL")

    def align(pair: tuple[Int16s, str]) -> str:
        engine.set_align_text(pair[1])
        return decode(engine, pair[0])

    return align


def rapt(samples: Int16s) -> Any:
    return pysptk.rapt(samples.astype(np.float32), SAMPLE_RATE_HZ, 160, min=60, max=600)


def mfcc(samples: Int16s, lifter: int = 0) -> Any:
    return librosa.feature.mfcc(y=samples.astype(np.float32) / 32768, n_mfcc=13, lifter=lifter, **FRAMES)


def _with_deltas(rows: Any) -> Any:
    return np.vstack([rows, first := np.gradient(rows, axis=1), np.gradient(first, axis=1)])


def _lpcc(samples: Int16s) -> Any:
    """Only as far as the predictor, which is most of the work."""
    frames = librosa.util.frame(samples.astype(np.float32), frame_length=400, hop_length=160, axis=0)
    return _with_deltas(librosa.lpc(frames * np.hanning(400).astype(np.float32), order=12).T)


# Nothing at hand computes PLP or the local features, so they are set against the MFCCs that cost least.
FEATURES: dict[str, tuple[str, Callable[[Int16s], Any]]] = {
    "mfcc12": ("librosa", partial(mfcc, lifter=24)),
    "mfcc38": ("librosa", lambda samples: _with_deltas(mfcc(samples))[1:]),
    "mfcc39": ("librosa", lambda samples: _with_deltas(mfcc(samples))),
    "lpcc": ("librosa LPC", _lpcc),
    "plp": ("librosa MFCC", lambda samples: _with_deltas(mfcc(samples))),
    "lf25": ("librosa MFCC", mfcc),
}


def score_mixtures(mixtures: Mixtures, features_q8: Int16s) -> Any:
    """As one matrix product, which is what Kaldi does. All units have equally many components."""
    frames, precisions = features_q8.astype(np.float32) / 256, 1 / mixtures.variances
    constants = np.log(mixtures.weights) - 0.5 * (np.log(mixtures.variances) + mixtures.means**2 * precisions).sum(
        axis=1
    )
    logs = np.hstack([frames, frames**2]) @ np.hstack([mixtures.means * precisions, -0.5 * precisions]).T + constants
    highest = logs.max(axis=1, keepdims=True)
    return np.log(np.add.reduceat(np.exp(np.maximum(logs - highest, -80)), np.r_[0, mixtures.unit_ends[:-1]], axis=1))


def fit_mixture(features_q8: Int16s, components: int) -> Any:
    """k-means, then one step of EM, as Myna does in a pass."""
    return GaussianMixture(components, covariance_type="diag", max_iter=1, tol=1e9).fit(
        features_q8.astype(np.float32) / 256
    )
