"""The silences that end an utterance."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

from myna.base.errors import MynaError, suggestion

LONGEST_PAUSE_SECONDS = 10


@dataclass(frozen=True)
class Pauses:
    """In seconds."""

    closed: float = 0.12  # after a sentence that fits well and cannot go on
    falling: float = 0.5  # after one that could go on, if the voice sounds finished
    open: float = 1.2  # after one that could go on
    inner: float = 2.0  # inside a sentence
    stray: float = 0.6  # after sounds that fit nothing
    amend: float = 3.0  # speech that starts within this of an accepted sentence's end may still change it

    def __post_init__(self) -> None:
        for name, seconds in asdict(self).items():
            if not (0 if name == "amend" else 0.02) <= seconds <= LONGEST_PAUSE_SECONDS:
                raise MynaError(f"the pause '{name}' must be from 0.02 to {LONGEST_PAUSE_SECONDS} s, not {seconds}")

    @staticmethod
    def from_texts(texts: Mapping[str, str]) -> Pauses:
        """Raises MynaError."""
        seconds, names = {}, asdict(Pauses())
        for name, text in texts.items():
            if name not in names:
                raise MynaError(f"there is no pause '{name}'{suggestion(name, names)}; they are {', '.join(names)}")
            try:
                seconds[name] = float(text)
            except ValueError:
                raise MynaError(f"the pause '{name}' must be a number of seconds, not '{text}'") from None
        return Pauses(**seconds)


USUAL_PAUSES = Pauses()
