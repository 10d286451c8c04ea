"""The outcomes of grading tones."""

from dataclasses import dataclass, field
from typing import ClassVar


@dataclass(frozen=True)
class GradedSyllable:
    pinyin: str
    start: float
    end: float
    tone: int  # as heard: 1 to 4, or 5 for neutral
    confidence: float  # that this was the tone said
    expected: list[int]  # every tone that is right, after sandhi
    correct: bool | None  # None with no tone to grade against, or when the audio is too unclear
    hint: str | None
    contour_hz: list[float]  # at even steps through the syllable's sounding part


@dataclass(frozen=True)
class Tones:
    status: ClassVar[str] = "ok"
    syllables: list[GradedSyllable]


@dataclass(frozen=True)
class NotThePrompt:
    status: ClassVar[str] = "rejected"
    heard: str  # the best guess, in toneless pinyin
    reason: str = field(default="not_the_prompt", init=False)
    syllables: list[GradedSyllable] = field(default_factory=list, init=False)


@dataclass(frozen=True)
class NoTones:
    status: ClassVar[str] = "no_speech"
    syllables: list[GradedSyllable] = field(default_factory=list, init=False)


ToneResult = Tones | NotThePrompt | NoTones
