"""What grammars need to know of a language: how its types, signs and letters are said, and its polite filler.

The data is in languages/, and a grammar may add a file of its own. The format is in docs/language-data.md.
"""

import re
from dataclasses import fields
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from myna.base.documents import Node, parse_yaml, read_text
from myna.base.errors import DocumentError
from myna.grammar.definitions import DefinitionReader, mapping, text_of, whole_numbers
from myna.grammar.expressions import Expression
from myna.model.loading import language_code
from myna.model.number_words import NumberWords

FOLDER = Path(__file__).with_name("languages")
SECTIONS = (
    "numbers",
    "ordinals",
    "letters",
    "initialisms",
    "pronunciations",
    "readings",
    "filler",
    "rewrites",
    "codes",
)
SECTIONS_OF_TYPES = ("types", "rules", "slots", "regions")
FILLER = ("before", "requests", "after", "hesitations", "negations")


@cache
def _shipped(name: str) -> dict[str, Node]:
    path = FOLDER / f"{name}.yaml"
    return mapping(parse_yaml(read_text(path)), name) if re.fullmatch("[a-z-]+", name) and path.exists() else {}


def _texts(node: Node) -> list[str]:
    return [text_of(each) for each in (node.value if isinstance(node.value, list) else [node])]


def _number_words(node: Node) -> NumberWords:
    tables: dict[str, Any] = {}
    for name, table in mapping(node, "numbers", [each.name for each in fields(NumberWords)]).items():
        if isinstance(getattr(NumberWords(), name), list):
            tables[name] = _texts(table)
        else:
            rows = mapping(table, name).items()
            complaint = f"{name} must be listed by whole numbers"
            tables[name] = {whole_numbers(Node(key, row.line), 1, complaint)[0]: _texts(row) for key, row in rows}
    try:
        return NumberWords(**tables)
    except ValueError as error:
        raise DocumentError(str(error), node.line) from error


def _pattern(text: str, line: int) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.PatternError as error:
        raise DocumentError(f"'{text}' is not a regular expression: {error}", line) from error


class Language:
    """Each entry of a later layer replaces that of an earlier one: the language, its region, then the user's file."""

    def __init__(self, tag: str, numbers: NumberWords, own_data: Node | None = None) -> None:
        self.code, self._region = language_code(tag), re.split("[-_]", tag.strip().lower())[-1]
        self._own = mapping(own_data, "a language's file", SECTIONS + SECTIONS_OF_TYPES)
        self.numbers = _number_words(self._own["numbers"]) if "numbers" in self._own else numbers

    def section(self, name: str) -> dict[str, Node]:
        # Types are in a file apart, which most grammars need not read.
        shipped = _shipped(f"{self.code}-types" if name in SECTIONS_OF_TYPES else self.code)
        layers = []
        for data in shipped, self._own:
            layers += [data, mapping(mapping(data.get("regions"), "regions").get(self._region), "a region")]
        return {key: node for layer in layers for key, node in mapping(layer.get(name), name).items()}

    def table(self, section: str) -> dict[str, list[str]]:
        return {key: _texts(node) for key, node in self.section(section).items()}

    @cached_property
    def ordinals(self) -> dict[str, str]:
        return {word: text_of(node) for word, node in self.section("ordinals").items()}

    @property
    def usual_code(self) -> str:
        return self.table("codes").get("usual", [self.code])[0]

    def _replacements(self, section: str) -> list[tuple[re.Pattern[str], str]]:
        return [(_pattern(key, node.line), text_of(node)) for key, node in self.section(section).items()]

    @cached_property
    def readings(self) -> list[tuple[re.Pattern[str], str]]:
        return self._replacements("readings")

    @cached_property
    def rewrites(self) -> list[tuple[re.Pattern[str], str]]:
        return self._replacements("rewrites")

    @cached_property
    def unsayable_as_word(self) -> re.Pattern[str] | None:
        node = self.section("initialisms").get("pattern")
        return _pattern(text_of(node), node.line) if node else None

    @cached_property
    def definitions(self) -> dict[str, Expression]:
        """The rules and lists that the types use."""
        scope: dict[str, Expression] = {}
        scope |= DefinitionReader(scope).definitions(self.section("rules"), self.section("slots"))
        return scope


def check_language_data(data: Node) -> Node:
    """Finds a file's mistakes while it is known which file their lines are in."""
    language = Language("", NumberWords(), data)
    for part in ("ordinals", "readings", "rewrites", "unsayable_as_word", "definitions"):
        getattr(language, part)
    for section in ("letters", "pronunciations", "codes"):
        language.table(section)
    filler = mapping(Node(language.section("filler"), data.line), "filler", FILLER)
    for node in [*filler.values(), *language.section("types").values()]:
        for templates in node.value.values() if isinstance(node.value, dict) else [node]:
            DefinitionReader({}).templates(templates)
    return data
