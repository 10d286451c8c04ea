"""The errors that a user can put right. Their messages are written for a person."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

MOST_COMPARED_NAMES, MOST_COMPARED_LETTERS = 1000, 60


class MynaError(Exception):
    """A bad call, grammar, model or input."""


class AudioError(MynaError):
    """Audio that cannot be read."""


class ModelError(MynaError):
    """A model that is missing or damaged."""


class GrammarError(MynaError):
    """Mistakes in a grammar, one a line, each as `file:line: cause`."""


class PromptError(MynaError):
    """A tone prompt that is neither pinyin nor known characters."""


class DocumentError(MynaError):
    """A mistake found by code that knows the line but not the file."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line

    def located_in(self, file: str) -> str:
        return f"{file}:{self.line}: {self}" if self.line else f"{file}: {self}"


@contextmanager
def errors_located_in(file: object) -> Iterator[None]:
    try:
        yield
    except DocumentError as error:
        raise MynaError(error.located_in(str(file))) from error


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about a name that may be misspelt."""
    import difflib

    by_lower_case = {each[:MOST_COMPARED_LETTERS].lower(): each for each in islice(known, MOST_COMPARED_NAMES)}
    close = difflib.get_close_matches(name[:MOST_COMPARED_LETTERS].lower(), by_lower_case, n=1)
    return f"; did you mean '{by_lower_case[close[0]]}'?" if close else ""
