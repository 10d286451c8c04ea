"""The files of a model's folder, and how damage to them is reported."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from myna.base.errors import ModelError, MynaError

DESCRIPTION = "model.yaml"
NETWORK = "network.tflite"
ENCODER = "encoder.tflite"
MIXTURES = "mixtures.npz"
UNITS = "units.npz"
LEXICON = "lexicon.zip"
LETTER_TO_SOUND = "letter-to-sound.npz"
TONE_DESCRIPTION = "tones.yaml"


@contextmanager
def reporting_damage(folder: Path) -> Iterator[None]:
    """Turns whatever a damaged model raises into a ModelError."""
    try:
        yield
    except MynaError:
        raise
    except Exception as error:  # NumPy and zipfile raise a dozen kinds, down to the tokenizer's
        cause = f"it lacks {error}" if isinstance(error, KeyError) else " ".join(str(error).split())
        raise ModelError(f"{folder}: the model is damaged: {cause}") from error


def require(condition: object, cause: str) -> None:
    if not condition:
        raise ValueError(cause)


def load_arrays(path: Path) -> dict[str, NDArray[Any]]:
    with np.load(path, allow_pickle=False) as archive:
        return dict(archive)
