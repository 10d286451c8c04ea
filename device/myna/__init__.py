"""Myna: offline speech recognition for small boards."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from myna.base.errors import AudioError, GrammarError, ModelError, MynaError, PromptError
    from myna.base.events import to_json
    from myna.decoder.pauses import Pauses
    from myna.features.frontend import mfcc
    from myna.features.pitch import pitch
    from myna.grammar import Grammar
    from myna.recognition.recognizer import Recognizer
    from myna.recognition.results import Amended, NoSpeech, Partial, Rejected, Understood, standing
    from myna.tones.grader import ToneGrader

__all__ = [
    "Amended",
    "AudioError",
    "Grammar",
    "GrammarError",
    "ModelError",
    "MynaError",
    "NoSpeech",
    "Partial",
    "Pauses",
    "PromptError",
    "Recognizer",
    "Rejected",
    "ToneGrader",
    "Understood",
    "mfcc",
    "pitch",
    "standing",
    "to_json",
]

# The cheapest come first.
_MODULES = (
    "base.errors",
    "base.events",
    "features.frontend",
    "features.pitch",
    "decoder.pauses",
    "grammar",
    "recognition.results",
    "recognition.recognizer",
    "tones.grader",
)


def __getattr__(name: str) -> Any:
    """Imports on first use, so that each job pays for its own libraries only."""
    for module in _MODULES if name in __all__ else ():
        if found := getattr(importlib.import_module(f"myna.{module}"), name, None):
            globals()[name] = found
            return found
    raise AttributeError(f"module 'myna' has no attribute '{name}'")
