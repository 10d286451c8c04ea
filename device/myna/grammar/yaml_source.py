"""Reads a grammar written in YAML."""

import re
from collections.abc import Iterable
from functools import cache

from myna.base.documents import Node, parse_yaml
from myna.base.errors import DocumentError, suggestion
from myna.base.text import join_words, split_words
from myna.grammar.expressions import Choice, Expression, NumberRange, SlotValue, Source, Tagged, Word
from myna.grammar.source_text import check_length
from myna.grammar.templates import TemplateParser

SECTIONS = ("language", "intents", "rules", "slots", "pronunciations")

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,14}")
_DECIMAL = re.compile(r"-?(0|[1-9][0-9]{0,8})\.[0-9]{1,6}")


def _mapping(node: Node | None, what: str, keys: Iterable[str] | None = None) -> dict[str, Node]:
    if node is None or node.value == "":
        return {}
    if not isinstance(node.value, dict):
        raise DocumentError(f"{what} must be written as 'name: ...' entries", node.line)
    for key, entry in node.value.items():
        if keys is not None and key not in keys:
            raise DocumentError(f"{what} has no '{key}'; it takes {', '.join(keys)}{suggestion(key, keys)}", entry.line)
    return node.value


def _text(node: Node) -> str:
    if not isinstance(node.value, str):
        raise DocumentError(
            "expected text; put quotes around a template that starts with [ or { or holds ': '", node.line
        )
    return node.value


def _one_or_more(node: Node, what: str) -> list[Node]:
    if not node.value:
        raise DocumentError(f"{what} is empty", node.line)
    return node.value if isinstance(node.value, list) else [node]


def _slot_value(node: Node) -> SlotValue:
    text = _text(node)
    if not node.quoted and _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if not node.quoted and _DECIMAL.fullmatch(text) else text


def _range(node: Node) -> Expression:
    bounds = [each.value for each in node.value] if isinstance(node.value, list) else []
    numbers = [int(each) for each in bounds if isinstance(each, str) and _INTEGER.fullmatch(each)]
    if not len(bounds) == len(numbers) == 2:
        raise DocumentError("a range is two whole numbers, as in range: [1, 99]", node.line)
    return NumberRange(numbers[0], numbers[1], node.line)


def parse_yaml_grammar(text: str) -> Source:
    check_length(text)
    parser = TemplateParser()

    # Caching by node makes a YAML alias cost nothing, however often it is used.
    @cache
    def template(node: Node) -> Expression:
        return parser.parse(_text(node), node.line)

    @cache
    def templates(node: Node) -> Expression:
        return Choice([template(each) for each in _one_or_more(node, "this list of templates")])

    def slot_entry(node: Node) -> Expression:
        if not isinstance(node.value, dict):
            return template(node)
        entry = _mapping(node, "a slot's entry (quote a template that starts with {)", ("say", "value", "range"))
        if entry.keys() == {"range"}:
            return _range(entry["range"])
        if entry.keys() == {"say"}:
            return templates(entry["say"])
        if entry.keys() != {"say", "value"} or entry["value"].value == "":
            raise DocumentError("a slot's entry has either 'say' and a 'value', or a 'range' alone", node.line)
        return Tagged("value", _slot_value(entry["value"]), templates(entry["say"]))

    @cache
    def slot_entries(node: Node) -> Expression:
        return Choice([slot_entry(each) for each in _one_or_more(node, "this slot's list")])

    sections = _mapping(parse_yaml(text), "a grammar", SECTIONS)
    source = Source(_text(sections["language"]), sections["language"].line) if "language" in sections else Source()
    for name, node in _mapping(sections.get("intents"), "intents").items():
        source.intents.append(Tagged("intent", name, templates(node)))
    for name, node in _mapping(sections.get("rules"), "rules").items():
        source.definitions[f"<{name}>"] = templates(node)
    for name, node in _mapping(sections.get("slots"), "slots").items():
        source.definitions[f"{{{name}}}"] = slot_entries(node)
    for name, node in _mapping(sections.get("pronunciations"), "pronunciations").items():
        words = join_words(split_words(name)).split()  # a name in characters stays whole
        if len(words) != 1:
            raise DocumentError(f"'{name}' is not one word; give each word its own pronunciation", node.line)
        spellings = _one_or_more(node, f"the pronunciation of '{name}'")
        source.pronunciations.setdefault(words[0], []).extend(Word(_text(each), each.line) for each in spellings)
    if not source.intents:
        raise DocumentError("the grammar has no intents", sections["intents"].line if "intents" in sections else 1)
    return source
