"""What a screen calls a grammar's intents, slots and values, and the faults of the grammar's `display` section."""

import re
from collections.abc import Iterator
from typing import Any

from myna.base.errors import suggestion
from myna.grammar import Grammar
from myna.grammar.expressions import (
    NOTHING,
    AnyOrder,
    Choice,
    Expression,
    Joined,
    NumberRange,
    Phrase,
    Reference,
    Repeat,
    Sequence,
    Tagged,
    Typed,
    Word,
)

_CODE = re.compile(r"^(?=\S+$)(.*([\d_]|[a-z][A-Z])|[A-Z]+$)")


def _parts(expression: Expression, grammar: Grammar) -> list[Expression]:
    match expression:
        case Sequence(items) | Joined(items) | Choice(items) | AnyOrder(items):
            return items
        case Tagged(item=item) | Repeat(item):
            return [item]
        case Reference():
            return [grammar.automaton.look_up(expression)]
    return []


def within(expression: Expression, grammar: Grammar, into_slots: bool = True) -> Iterator[Expression]:
    """The expression and each of its parts, once, in the order of writing."""
    waiting, seen = [expression], set()
    while waiting:
        if (each := waiting.pop()) not in seen:
            seen.add(each)
            yield each
            if into_slots or not (isinstance(each, Tagged) and each.kind == "slot"):
                waiting += reversed(_parts(each, grammar))


def _first_form(expression: Expression, grammar: Grammar, in_word: bool = False, depth: int = 0) -> str:
    """With its optional words, and without its optional endings."""
    if isinstance(expression, Phrase | Word):
        return expression.text
    parts = _parts(expression, grammar)
    if isinstance(expression, Choice):
        parts = [] if in_word and NOTHING in parts else parts[:1]
    is_joined = isinstance(expression, Joined)
    forms = (_first_form(part, grammar, is_joined, depth + 1) for part in parts if depth < 20)
    return " ".join(("" if is_joined else " ").join(forms).split())


def _spaced(name: str) -> str:
    """coffeeDrink and coffee_drink are both "Coffee drink"."""
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]", " ", name).split()).capitalize()


def _slots(grammar: Grammar) -> dict[str, list[Expression]]:
    """What can fill each."""
    slots: dict[str, list[Expression]] = {}
    for each in within(Choice(list(grammar.source.intents)), grammar):
        if isinstance(each, Tagged) and each.kind == "slot":
            slots.setdefault(each.argument, []).append(each.item)
        elif isinstance(each, Tagged) and each.kind == "fixed":
            slots |= {name: [] for name in each.argument if name not in slots}
    return slots


def _coded_values(fillers: list[Expression], grammar: Grammar) -> dict[str, str]:
    """The words for each value that is a code. Beside a range, a number is only a number."""
    parts = list(within(Choice(fillers), grammar, into_slots=False))
    counts = any(isinstance(each, NumberRange | Typed) for each in parts)
    labels: dict[str, str] = {}
    for each in parts:
        if isinstance(each, Tagged) and each.kind == "value" and _CODE.search(value := str(each.argument)):
            is_text = isinstance(each.argument, str)
            if (is_text or not counts) and (words := _first_form(each.item, grammar)) not in ("", value):
                labels.setdefault(value, words)
    return labels


def labels_of(grammar: Grammar) -> dict[str, Any]:
    """The grammar's own come first. A value with no label is shown as it is."""
    display, slots = grammar.source.display, _slots(grammar)
    values = {name: _coded_values(fillers, grammar) | display.values.get(name, {}) for name, fillers in slots.items()}
    return {
        "intents": {name: display.intents.get(name, _spaced(name)) for name in grammar.intents},
        "slots": {name: display.slots.get(name, _spaced(name)) for name in slots},
        "values": {name: labels for name, labels in values.items() if labels},
    }


def display_warnings(grammar: Grammar) -> list[str]:
    """They do not refuse the grammar, since a program may yet replace the list that an example needs."""
    display = grammar.source.display
    slots = _slots(grammar) if display.slots or display.values else {}
    named = [("intent", [*display.intents], grammar.intents), ("slot", [*display.slots | display.values], [*slots])]
    return [
        f"display: there is no {kind} '{name}'{suggestion(name, known)}"
        for kind, names, known in named
        for name in names
        if name not in known
    ] + [
        f"display: the example '{text}' is not understood, so it is not shown"
        for text in display.examples
        if len(grammar.parse_all(text)) != 1
    ]
