"""Each named speaker's pitch range, learned over time. Three numbers are kept for a name, and nothing of the speech."""

import hashlib
import json
import math
import unicodedata
from dataclasses import asdict, dataclass
from pathlib import Path

from myna.base.arrays import Floats
from myna.base.errors import MynaError
from myna.base.saving import data_folder, remove_partial_files, save_text

FORMAT = 1
MOST_SPEAKERS = 1000
LONGEST_NAME = 500
FEWEST_SYLLABLES = 12  # before the range is used
MEMORY_SYLLABLES = 400  # older ones fade, so that the range follows a growing child
NARROWEST_SPREAD = 2.0  # a drill of one tone says nothing about the range


@dataclass(frozen=True)
class Voice:
    syllables: int = 0
    mean_semitones: float = 0.0
    variance: float = 0.0

    @property
    def pitch_range(self) -> tuple[float, float]:
        """The mean and the spread, or zeros while they are not yet known."""
        spread = math.sqrt(self.variance)
        known = self.syllables >= FEWEST_SYLLABLES and spread >= NARROWEST_SPREAD
        return (self.mean_semitones, spread) if known else (0.0, 0.0)

    def after_hearing(self, contours: Floats) -> Voice:
        """`contours` has a row of semitones for each syllable."""
        if not len(contours):
            return self
        share = len(contours) / (min(self.syllables, MEMORY_SYLLABLES) + len(contours))
        gap = float(contours.mean()) - self.mean_semitones
        variance = (1 - share) * (self.variance + share * gap**2) + share * float(contours.var())
        return Voice(self.syllables + len(contours), self.mean_semitones + share * gap, variance)


def default_folder() -> Path:
    return data_folder() / "voices"


def name_key(name: str) -> str:
    """The same for every way of typing one name."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


@dataclass(frozen=True)
class VoiceStore:
    folder: Path

    def path(self, name: str) -> Path:
        """A digest, so that any name is a safe file name."""
        plain = name_key(name)
        if not plain:
            raise MynaError("a speaker's name cannot be empty")
        return self.folder / f"{hashlib.sha256(plain.encode(errors='replace')).hexdigest()[:24]}.json"

    def _check_room_for(self, name: str) -> None:
        if self.path(name).exists():
            return
        if len(name) > LONGEST_NAME:
            raise MynaError(f"a speaker's name has up to {LONGEST_NAME} characters")
        if len(list(self.folder.glob("*.json"))) >= MOST_SPEAKERS:
            raise MynaError(f"there are already {MOST_SPEAKERS:,} speakers; delete some from {self.folder}")

    def load(self, name: str) -> Voice:
        """A new name that could not be saved is refused now, before any audio is graded."""
        path = self.path(name)
        try:
            stored = json.loads(path.read_bytes())
            if stored["format"] != FORMAT:
                raise MynaError(f"{path}: the voice has format {stored['format']}, and this Myna reads {FORMAT}")
            voice = Voice(int(stored["syllables"]), float(stored["mean_semitones"]), float(stored["variance"]))
            if not (voice.syllables >= 0 and abs(voice.mean_semitones) < 50 and 0 <= voice.variance < 2500):
                raise ValueError("a value is out of range")
        except FileNotFoundError, NotADirectoryError:
            self._check_room_for(name)
            return Voice()
        except (OSError, ValueError, KeyError, TypeError, OverflowError) as error:
            raise MynaError(f"{path}: cannot read the voice of {name} ({error}); delete it to start afresh") from error
        return voice

    def save(self, name: str, voice: Voice) -> None:
        self._check_room_for(name)
        save_text(self.path(name), json.dumps({"format": FORMAT, "name": name, **asdict(voice)}))

    def delete(self, name: str) -> None:
        self.path(name).unlink(missing_ok=True)
        remove_partial_files(self.folder, own_folder=True)  # one may hold the name
