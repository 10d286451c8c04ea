"""What a grammar says, whichever syntax it was written in.

Expressions are never changed. They are not frozen, since that would double the time to define and to make them.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from myna.base.documents import Node

SlotValue = str | int | float


@dataclass(eq=False, repr=False, slots=True)
class Word:
    """One word of the graph, exactly as it stands."""

    text: str
    line: int


@dataclass(eq=False, repr=False, slots=True)
class Phrase:
    """Text as it was written, with its capitals, its numerals and the spaces at its ends."""

    text: str
    line: int


@dataclass(eq=False, repr=False, slots=True)
class Sequence:
    items: list[Expression]


@dataclass(eq=False, repr=False, slots=True)
class Joined:
    """Items with no space between them, which may make one word: `ticket[s]`."""

    items: list[Expression]
    line: int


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
    scope: Mapping[str, Expression] | None = None  # where it is defined, if not in the grammar


@dataclass(eq=False, repr=False, slots=True)
class NumberRange:
    lowest: int
    highest: int
    line: int
    step: int = 1


@dataclass(eq=False, repr=False, slots=True)
class Typed:
    """A built-in type, whose words the language supplies."""

    name: str
    options: dict[str, Node]
    line: int


@dataclass(eq=False, repr=False, slots=True)
class Tagged:
    """Gives the item's words a meaning.

    - `intent` and `slot` name them, and `value` stands for them in their slot.
    - A `number` is summed up from `add`, which counts its argument, and `times`, which multiplies the number inside it.
    - `fixed` has a dict of values for slots that are not spoken.
    - A `group` makes one value of the slots inside it. So does a `type`, by calling its argument with their names and
      values; that gives None for what cannot be, such as 30 February.
    - The slots inside a `correction` take the place of earlier ones.
    """

    kind: Literal["intent", "slot", "value", "number", "add", "times", "fixed", "group", "type", "correction"]
    argument: Any
    item: Expression
    original: Tagged | None = None  # of which this is one written-out form


Expression = Word | Phrase | Sequence | Joined | Choice | AnyOrder | Repeat | Reference | NumberRange | Typed | Tagged

NOTHING = Sequence([])


def optional(item: Expression) -> Expression:
    return Choice([item, NOTHING])


@dataclass
class Display:
    """What a screen shows for a grammar. It changes nothing that is heard."""

    title: str = ""
    greeting: str = ""
    examples: list[str] = field(default_factory=list)
    # Labels, by name. Those of values are listed by their slot.
    intents: dict[str, str] = field(default_factory=dict)
    slots: dict[str, str] = field(default_factory=dict)
    values: dict[str, dict[str, str]] = field(default_factory=dict)


@dataclass
class Source:
    """A grammar as it was read."""

    language: str = "en"
    language_line: int | None = None  # where the grammar states it
    language_data: Node | None = None  # the user's own file
    intents: list[Tagged] = field(default_factory=list)
    definitions: dict[str, Expression] = field(default_factory=dict)
    imported: set[str] = field(default_factory=set)  # definitions from other files, which need not be used
    pronunciations: dict[str, list[Word]] = field(default_factory=dict)  # the text of each is its phones
    keeps_lexicon: set[str] = field(default_factory=set)  # words whose written pronunciations only add to its own
    skip_words: Joined | None = None
    display: Display = field(default_factory=Display)
    warnings: list[str] = field(default_factory=list)
