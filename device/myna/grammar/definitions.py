"""Reads the templates, rules and lists of a YAML grammar or of a language's file."""

import re
from collections.abc import Callable, Iterable
from functools import cache

from myna.base.documents import Node
from myna.base.errors import DocumentError, suggestion
from myna.grammar.expressions import Choice, Expression, NumberRange, SlotValue, Tagged, Typed
from myna.grammar.templates import Scope, parse_template

# For the key that says what kind of entry it is, the others that may go with it.
ENTRY_KEYS = {
    "say": ("value", "slots"),
    "range": ("step", "times"),
    "type": ("range", "step", "length"),
    "group": (),
    "file": (),
}

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,14}")
_DECIMAL = re.compile(r"-?(0|[1-9][0-9]{0,8})\.[0-9]{1,6}")


def mapping(node: Node | None, what: str, keys: Iterable[str] | None = None) -> dict[str, Node]:
    if node is None or node.value == "":
        return {}
    if not isinstance(node.value, dict):
        raise DocumentError(f"{what} must be written as 'name: ...' entries", node.line)
    for key, entry in node.value.items():
        if keys is not None and key not in keys:
            raise DocumentError(f"{what} has no '{key}'; it takes {', '.join(keys)}{suggestion(key, keys)}", entry.line)
    return node.value


def text_of(node: Node) -> str:
    if not isinstance(node.value, str):
        raise DocumentError(
            "expected text; put quotes around a template that starts with [ or { or holds ': '", node.line
        )
    return node.value


def one_or_more(node: Node, what: str) -> list[Node]:
    if not node.value:
        raise DocumentError(f"{what} is empty", node.line)
    return node.value if isinstance(node.value, list) else [node]


def number_or_text(text: str) -> SlotValue:
    return int(text) if _INTEGER.fullmatch(text) else float(text) if _DECIMAL.fullmatch(text) else text


def slot_value(node: Node) -> SlotValue:
    return text_of(node) if node.quoted else number_or_text(text_of(node))


def number_of(node: Node) -> float:
    if isinstance(number := number_or_text(text_of(node)), str):
        raise DocumentError(f"'{number}' is not a number", node.line)
    return number


def whole_numbers(node: Node, count: int, complaint: str) -> list[int]:
    texts = [each.value for each in node.value] if isinstance(node.value, list) else [node.value]
    numbers = [int(each) for each in texts if isinstance(each, str) and _INTEGER.fullmatch(each)]
    if not len(texts) == len(numbers) == count:
        raise DocumentError(complaint, node.line)
    return numbers


def whole_range(node: Node) -> list[int]:
    return whole_numbers(node, 2, "a range is two whole numbers, as in range: [1, 99]")


def _range(entry: dict[str, Node]) -> Expression:
    lowest, highest = whole_range(entry["range"])
    [step] = whole_numbers(entry["step"], 1, "a range's step is a whole number") if "step" in entry else [1]
    numbers = NumberRange(lowest, highest, entry["range"].line, step)
    if "times" not in entry:
        return numbers
    factor = number_of(entry["times"])
    return Tagged("type", lambda fields: round(fields[0][1] * factor, 6), Tagged("slot", "number", numbers))


class DefinitionReader:
    """References are looked up in `scope`, or else in the grammar. `read_list` gives the list that `file:` names."""

    def __init__(self, scope: Scope = None, read_list: Callable[[Node], Expression] | None = None) -> None:
        self._scope, self._read_list = scope, read_list
        # Caching by node makes a YAML alias cost nothing, however often it is used.
        self._template = cache(self._read_template)
        self.templates = cache(self._read_templates)
        self._entries = cache(self._read_entries)

    def _with_fixed_values(self, entry: dict[str, Node], is_entry: bool) -> Expression:
        said = self.templates(entry["say"], is_entry)
        fixed = {slot: slot_value(value) for slot, value in mapping(entry.get("slots"), "slots").items()}
        return Tagged("fixed", fixed, said) if fixed else said

    def _read_template(self, node: Node, is_entry: bool) -> Expression:
        if isinstance(node.value, dict) and "say" in node.value:
            return self._with_fixed_values(mapping(node, "a template", ("say", "slots")), is_entry)
        if isinstance(node.value, dict) and node.value.keys() == {"correction"}:
            return Tagged("correction", None, self.templates(node.value["correction"]))
        # A language's lines would be taken for the grammar's.
        return parse_template(text_of(node), node.line if self._scope is None else 0, self._scope, is_entry)

    def _read_templates(self, node: Node, is_entry: bool = False) -> Expression:
        return Choice([self._template(each, is_entry) for each in one_or_more(node, "this list of templates")])

    def _entry(self, node: Node) -> Expression:
        if not isinstance(node.value, dict):
            return self._template(node, True)
        kind = next((key for key in ("type", *ENTRY_KEYS) if key in node.value), None)
        what = "a slot's entry (quote a template that starts with {)"
        entry = mapping(node, f"an entry with '{kind}'", (kind, *ENTRY_KEYS[kind])) if kind else {}
        match kind:
            case "say" if "value" not in entry:
                return self._with_fixed_values(entry, True)
            case "say" if entry["value"].value != "":
                return Tagged("value", slot_value(entry["value"]), self._with_fixed_values(entry, True))
            case "range":
                return _range(entry)
            case "type":
                options = {key: value for key, value in entry.items() if key != "type"}
                return Typed(text_of(entry["type"]), options, node.line)
            case "group":
                return Tagged("group", None, self.templates(entry["group"]))
            case "file" if self._read_list:
                return self._read_list(entry["file"])
            case None:
                mapping(node, what, (*ENTRY_KEYS, "value"))
        raise DocumentError(
            "a slot's entry has 'say' and a 'value', or a 'range', 'type', 'group' or 'file'", node.line
        )

    def _read_entries(self, node: Node) -> Expression:
        return Choice([self._entry(each) for each in one_or_more(node, "this slot's list")])

    def definitions(self, rules: dict[str, Node], lists: dict[str, Node]) -> dict[str, Expression]:
        found = {f"<{name}>": self.templates(node) for name, node in rules.items()}
        return found | {f"{{{name}}}": self._entries(node) for name, node in lists.items()}
