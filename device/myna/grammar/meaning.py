"""Reads the intent and the slots off the words and tags along a sentence's path."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from myna.base.text import join_words
from myna.grammar.expressions import Tagged

# A value is text, a number, true or false, or a group's dict. A slot that is filled more than once has a list of them.
Slots = dict[str, Any]

_SCOPES = ("intent", "group", "type", "correction")  # tags that gather the slots inside them


@dataclass(frozen=True)
class Meaning:
    intent: str
    slots: Slots
    places: dict[str, list[int]] = field(default_factory=dict, compare=False, repr=False)  # of each slot's words

    def as_json(self) -> dict[str, Any]:
        return {"intent": self.intent, "slots": self.slots}

    def __str__(self) -> str:
        return f"{self.intent}({', '.join(f'{name}={value!r}' for name, value in self.slots.items())})"


class _Filled(NamedTuple):
    slot: str
    value: Any
    places: range
    is_fixed: bool = False


@dataclass(eq=False, repr=False, slots=True)
class _OpenTag:
    tag: Tagged
    first_word: int
    number: int = 0
    value: Any = None
    filled: list[_Filled] = field(default_factory=list)


def _by_slot(filled: list[_Filled]) -> dict[str, list[_Filled]]:
    """What is said comes before a fixed value."""
    spoken = {each.slot for each in filled if not each.is_fixed}
    by_slot: dict[str, list[_Filled]] = {}
    for each in filled:
        if not (each.is_fixed and each.slot in spoken):
            by_slot.setdefault(each.slot, []).append(each)
    return by_slot


def _slots(filled: list[_Filled]) -> Slots:
    return {
        slot: [each.value for each in fills] if fills[1:] else fills[0].value
        for slot, fills in _by_slot(filled).items()
    }


def _correct(filled: list[_Filled], corrections: list[_Filled]) -> None:
    """Two values for a slot replace its last two."""
    for correction in corrections:
        if earlier := [at for at, each in enumerate(filled) if each.slot == correction.slot]:
            del filled[earlier[-1]]
    filled += corrections


class _Reader:
    def __init__(self, path: Iterable[str | Tagged | None]) -> None:
        self.outline: list[Tagged] = []  # the same for paths through the same slots of one template
        self.is_possible = True
        self._words: list[str] = []
        self._open: list[_OpenTag] = []
        self._open_types = 0
        for entry in path:
            if isinstance(entry, str):
                self._words.append(entry)
            elif entry is not None:
                if entry.kind in ("intent", "slot", "fixed") and not self._open_types:
                    self.outline.append(entry.original or entry)
                self._open_types += entry.kind == "type"
                self._open.append(_OpenTag(entry, len(self._words)))
            elif len(self._open) > 1 and self.is_possible:  # the outermost is the intent
                self._close(self._open.pop())

    def _close(self, closed: _OpenTag) -> None:
        kind, argument, outer = closed.tag.kind, closed.tag.argument, self._open[-1]
        filled = next(each for each in reversed(self._open) if each.tag.kind in _SCOPES).filled
        places = range(closed.first_word, len(self._words))
        match kind:
            case "add" | "times":
                outer.number += argument * (closed.number if kind == "times" else 1)
            case "value" | "number":
                outer.value = argument if kind == "value" else closed.number
            case "slot" if places:
                value = join_words(self._words[places.start :]) if closed.value is None else closed.value
                filled.append(_Filled(argument, value, places))
            case "fixed":
                filled += [_Filled(slot, value, places, is_fixed=True) for slot, value in argument.items()]
                outer.value = outer.value if closed.value is None else closed.value
            case "group":
                outer.value = _slots(closed.filled)
            case "type":
                self._open_types -= 1
                outer.value = argument([each[:2] for each in closed.filled])
                self.is_possible = outer.value is not None
            case "correction":
                _correct(filled, closed.filled)

    def meaning(self, unheard_words: int) -> Meaning:
        intent = self._open[0]
        places = {
            slot: [at - unheard_words for each in fills for at in each.places if at >= unheard_words]
            for slot, fills in _by_slot(intent.filled).items()
        }
        return Meaning(intent.tag.argument, _slots(intent.filled), {slot: at for slot, at in places.items() if at})


def meanings_of(paths: Iterable[Iterable[str | Tagged | None]], unheard_words: int = 0) -> list[Meaning]:
    """The first possible path's meaning, and those of the paths that give the same slots other values.

    `places` does not count the first `unheard_words`.
    """
    readers = [reader for reader in map(_Reader, paths) if reader.is_possible]
    return distinct(reader.meaning(unheard_words) for reader in readers if reader.outline == readers[0].outline)


def distinct(meanings: Iterable[Meaning]) -> list[Meaning]:
    kept: list[Meaning] = []
    for meaning in meanings:
        if meaning not in kept:
            kept.append(meaning)
    return kept


def parse_result(text: str, meanings: list[Meaning]) -> dict[str, Any]:
    """What the command and the daemon answer for typed text."""
    if len(meanings) == 1:
        return {"status": "ok", "text": text, **meanings[0].as_json()}
    refusal: dict[str, Any] = {"status": "rejected", "text": text, "intent": None, "slots": {}, "reason": "no_match"}
    return refusal | (
        {"reason": "ambiguous", "alternatives": [each.as_json() for each in meanings]} if meanings else {}
    )
