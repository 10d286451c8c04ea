"""Reads the intent and the slots off the words and tags along a sentence's path."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from myna.base.text import join_words
from myna.grammar.expressions import SlotValue, Tagged

Slots = dict[str, SlotValue | list[SlotValue]]


@dataclass(frozen=True)
class Meaning:
    intent: str
    slots: Slots  # a slot that the sentence fills more than once has the list of its values
    places: dict[str, list[int]] = field(default_factory=dict, compare=False, repr=False)  # of each slot's words

    def __str__(self) -> str:
        return f"{self.intent}({', '.join(f'{name}={value!r}' for name, value in self.slots.items())})"


@dataclass(eq=False, repr=False, slots=True)
class _OpenTag:
    tag: Tagged
    first_word: int
    number: int = 0
    value: SlotValue | None = None


@dataclass(eq=False, repr=False, slots=True)
class _Reader:
    words: list[str] = field(default_factory=list)
    open_tags: list[_OpenTag] = field(default_factory=list)
    values: dict[str, list[SlotValue]] = field(default_factory=dict)
    places: dict[str, list[int]] = field(default_factory=dict)

    def close(self) -> None:
        closed, outer = self.open_tags.pop(), self.open_tags[-1]
        kind, argument = closed.tag.kind, closed.tag.argument
        if kind in ("add", "times"):
            outer.number += int(argument) * (closed.number if kind == "times" else 1)
        elif kind in ("value", "number"):
            outer.value = argument if kind == "value" else closed.number
        elif said := self.words[closed.first_word :]:
            self.values.setdefault(str(argument), []).append(join_words(said) if closed.value is None else closed.value)
            self.places.setdefault(str(argument), []).extend(range(closed.first_word, len(self.words)))


def _meaning_of(entries: Iterable[str | Tagged | None]) -> Meaning:
    reader = _Reader()
    for entry in entries:
        if isinstance(entry, str):
            reader.words.append(entry)
        elif entry is not None:
            reader.open_tags.append(_OpenTag(entry, len(reader.words)))
        elif len(reader.open_tags) > 1:  # the outermost is the intent
            reader.close()
    slots: Slots = {name: values if len(values) > 1 else values[0] for name, values in reader.values.items()}
    return Meaning(str(reader.open_tags[0].tag.argument), slots, reader.places)


def meanings_of(paths: Iterable[Sequence[str | Tagged | None]]) -> list[Meaning]:
    """The first path's meaning, and those of the paths that fill the same slots of the same template otherwise."""
    meanings: list[Meaning] = []
    first_outline = None
    for path in paths:
        outline = [each for each in path if isinstance(each, Tagged) and each.kind in ("intent", "slot")]
        first_outline = first_outline or outline
        if outline == first_outline and (meaning := _meaning_of(path)) not in meanings:
            meanings.append(meaning)
    return meanings
