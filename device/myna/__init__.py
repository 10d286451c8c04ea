"""Myna: offline speech recognition for small boards."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from myna.errors import AudioError, GrammarError, ModelError, MynaError, PromptError
    from myna.frontend import mfcc
    from myna.grammar import Grammar
    from myna.pitch_tracking import pitch
    from myna.recognizer import Recognizer
    from myna.results import NoSpeech, Partial, Rejected, Understood, to_json
    from myna.tones.grader import ToneGrader

__all__ = [
    "AudioError",
    "Grammar",
    "GrammarError",
    "ModelError",
    "MynaError",
    "NoSpeech",
    "Partial",
    "PromptError",
    "Recognizer",
    "Rejected",
    "ToneGrader",
    "Understood",
    "mfcc",
    "pitch",
    "to_json",
]

# The cheapest come first.
_MODULES = ("errors", "frontend", "pitch_tracking", "grammar", "results", "recognizer", "tones.grader")


def __getattr__(name: str) -> Any:
    """Imports on first use, so that each job pays for its own libraries only."""
    for module in _MODULES if name in __all__ else ():
        if found := getattr(importlib.import_module(f"myna.{module}"), name, None):
            globals()[name] = found
            return found
    raise AttributeError(f"module 'myna' has no attribute '{name}'")
