"""What a grammar says, whichever syntax it was written in.

Expressions are never changed. They are not frozen, since that would double the time to define and to make them.
"""

from dataclasses import dataclass, field
from typing import Literal

SlotValue = str | int | float


@dataclass(eq=False, repr=False, slots=True)
class Word:
    text: str
    line: int


@dataclass(eq=False, repr=False, slots=True)
class Sequence:
    items: list[Expression]


@dataclass(eq=False, repr=False, slots=True)
class Choice:
    items: list[Expression]


@dataclass(eq=False, repr=False, slots=True)
class AnyOrder:
    items: list[Expression]


@dataclass(eq=False, repr=False, slots=True)
class Repeat:
    """Once or more."""

    item: Expression


@dataclass(eq=False, repr=False, slots=True)
class Reference:
    name: str  # with its brackets, as in <rule> and {list}, since the two are named apart
    line: int


@dataclass(eq=False, repr=False, slots=True)
class NumberRange:
    lowest: int
    highest: int
    line: int


@dataclass(eq=False, repr=False, slots=True)
class Tagged:
    """Gives the item's words a meaning.

    `intent` and `slot` name them. `value` stands for them in their slot. The number that they say is summed up from
    `add`, which counts its argument, and `times`, which multiplies the number inside it by its argument.
    """

    kind: Literal["intent", "slot", "value", "number", "add", "times"]
    argument: SlotValue
    item: Expression


Expression = Word | Sequence | Choice | AnyOrder | Repeat | Reference | NumberRange | Tagged

NOTHING = Sequence([])


def optional(item: Expression) -> Expression:
    return Choice([item, NOTHING])


@dataclass
class Source:
    """A grammar as it was read."""

    language: str = "en"
    language_line: int | None = None  # where the grammar states it
    intents: list[Tagged] = field(default_factory=list)
    definitions: dict[str, Expression] = field(default_factory=dict)
    pronunciations: dict[str, list[Word]] = field(default_factory=dict)  # the text of each is its phones
