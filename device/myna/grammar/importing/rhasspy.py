"""Reads Rhasspy's sentences.ini, and the lists in the folder `slots` beside it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, product
from pathlib import Path
from typing import Any

from myna.base.documents import read_text
from myna.base.errors import DocumentError
from myna.grammar.definitions import number_or_text
from myna.grammar.importing.draft import Draft
from myna.grammar.source_text import Neighbours

MOST_ENTRIES = 5000  # that one tag is written out into
DEEPEST_NESTING = 40

_TOKEN = re.compile(r"\{[^{}]*\}|<[^<>]*>|:\([^()]*\)|:[^\s()\[\]|{}<>!]*|![^\s()\[\]|{}<>]*|[^\s()\[\]|{}<>:!]+|\s+|.")
_RANGE = re.compile(r"(-?\d{1,9})\.\.(-?\d{1,9})(?:,(\d{1,9}))?")
_CLOSERS = {"(": ")", "[": "]"}


@dataclass
class _Item:
    """A word, a <rule>, a $list or a range; or with no text, a choice among sequences."""

    text: str = ""
    choices: list[list[_Item]] = field(default_factory=list)
    substitute: str | None = None  # what it stands for in a slot's value
    tag: str = ""


def _parse(tokens: Iterator[str], closer: str = "", depth: int = 0) -> _Item:
    if depth > DEEPEST_NESTING:
        raise DocumentError("its brackets are nested too deeply")
    group, follows_item = _Item(choices=[[]]), False
    while (token := next(tokens, "")) != closer:
        items = group.choices[-1]
        if token in _CLOSERS:
            items.append(_parse(tokens, _CLOSERS[token], depth + 1))
        elif token == "|":
            group.choices.append([])
        elif token in ("", ")", "]", "{", "}", "<", ">") or (token[0] == "{" and not items):
            raise DocumentError("its brackets do not match")
        elif token[0] == "{":
            items[-1] = _Item(choices=[[items[-1]]], tag=token[1:-1].strip())
        elif token[0] == ":":
            items += [] if follows_item else [_Item(choices=[[]])]
            items[-1].substitute = token[1:].strip("()")
        elif not token.isspace() and token[0] != "!":
            items.append(_Item(token))
        follows_item = not token.isspace() and token != "|"
    group.choices += [[]] * (closer == "]")
    return group


class _Converter:
    def __init__(self, draft: Draft, file: Path) -> None:
        self.rules: dict[str, _Item] = {}
        self._draft, self._file = draft, file
        self._lists: dict[str, _Item | None] = {}

    def parse(self, text: str, intent: str) -> _Item:
        """Rules get their full names, with the intent that they belong to."""
        for converter in re.findall(r"!(?!int\b|float\b)\w+", text):
            self._draft.note(f"left out the converter {converter}")
        return _parse(iter(_TOKEN.findall(re.sub(r"<([^<>.]+)>", lambda found: f"<{intent}.{found[1]}>", text))))

    def _list(self, name: str) -> _Item | None:
        if name not in self._lists:
            self._lists[name], path = None, f"slots/{name}"
            if re.fullmatch(r"[\w-]+(/[\w-]+)*", name) and Neighbours(self._file).has(path):
                lines = filter(str.strip, read_text(self._file.parent / path).splitlines())
                self._lists[name] = _Item(choices=[[self.parse(line, "")] for line in lines])
        return self._lists[name]

    def _resolved(self, item: _Item, depth: int) -> _Item:
        """What a rule or a list stands for, where that is known."""
        if depth > DEEPEST_NESTING:
            raise DocumentError("a rule holds itself")
        found = self._list(item.text[1:]) if item.text[:1] == "$" else self.rules.get(item.text[1:-1])
        return _Item(choices=[[found]], substitute=item.substitute) if found and item.text[0] in "$<" else item

    def _pairs(self, item: _Item, depth: int) -> list[tuple[str, str]]:
        """Each way to say it, with its value."""
        item, pairs = self._resolved(item, depth), []
        if item.tag or item.text[:1] in ("$", "<") or _RANGE.fullmatch(item.text):
            raise DocumentError("one tag holds a substitution as well as a range, another tag or an unknown list")
        for items in item.choices:
            for parts in islice(product(*(self._pairs(each, depth + 1) for each in items)), MOST_ENTRIES + 1):
                pairs.append((" ".join(said for said, _ in parts), " ".join(value for _, value in parts)))
            if len(pairs) > MOST_ENTRIES:
                raise DocumentError(f"one tag has more than {MOST_ENTRIES:,} values")
        pairs = pairs or [(item.text, item.text)]
        return [(said, value if item.substitute is None else item.substitute) for said, value in pairs]

    def _substitutes(self, item: _Item, depth: int, seen: set[int]) -> bool:
        if id(item) in seen:
            return False
        seen.add(id(item))
        item = self._resolved(item, depth)
        inner = (each for items in item.choices for each in items)
        return item.substitute is not None or any(self._substitutes(each, depth + 1, seen) for each in inner)

    def _entries(self, item: _Item, depth: int = 0) -> list[Any]:
        item = self._resolved(item, depth)
        if item.substitute is None and not item.tag and item.choices and all(len(each) < 2 for each in item.choices):
            return [entry for items in item.choices for each in items for entry in self._entries(each, depth + 1)]
        if bounds := _RANGE.fullmatch(item.text):
            return [{"range": [int(bounds[1]), int(bounds[2])]} | ({"step": int(bounds[3])} if bounds[3] else {})]
        if not self._substitutes(item, depth, set()):
            return [self.template(item, depth + 1)]
        pairs = [(" ".join(said.split()), " ".join(value.split())) for said, value in self._pairs(item, depth)]
        if not all(said and value for said, value in pairs):
            raise DocumentError("a slot has a value with no words, or words with no value")
        return [{"say": said, "value": number_or_text(value)} for said, value in pairs]

    def _may_be_empty(self, item: _Item, depth: int) -> bool:
        choices = self._resolved(item, depth).choices
        return any(all(self._may_be_empty(each, depth + 1) for each in items) for items in choices)

    def _slot(self, item: _Item, depth: int) -> str:
        slot, _, value = item.tag.partition("!")[0].partition(":")
        [[inner]] = item.choices
        if inner.text[:1] == "$" and not self._list(inner.text[1:]) and not value:
            return f"{{{inner.text[1:]}:{slot}}}"
        entries = (
            [{"say": self.template(inner, depth), "value": number_or_text(value)}]
            if value
            else self._entries(inner, depth)
        )
        name = self._draft.add_list(inner.text[1:] if inner.text[:1] == "$" else slot, entries)
        reference = f"{{{name}}}" if name == slot else f"{{{name}:{slot}}}"
        return f"[{reference}]" if self._may_be_empty(inner, depth) else reference

    def template(self, item: _Item, depth: int = 0) -> str:
        if item.tag:
            return self._slot(item, depth + 1)
        if _RANGE.fullmatch(item.text):
            self._draft.note(f"the range {item.text} has no tag, so it fills the slot 'number'")
            return f"{{{item.text}:number}}"
        if item.text[:1] == "$":
            known = self._list(item.text[1:])
            return self.template(self._resolved(item, depth), depth + 1) if known else f"{{{item.text[1:]}}}"
        ways = [" ".join(filter(None, (self.template(each, depth + 1) for each in items))) for items in item.choices]
        said = "|".join(filter(None, ways))
        return item.text or (f"[{said}]" if said and not all(ways) else f"({said})" if ways[1:] and said else said)


def _lines(text: str) -> Iterator[tuple[str, str, str]]:
    """Each one's intent, the rule that it defines if any, and its template."""
    intent = ""
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if heading := re.fullmatch(r"\[([^\[\]]+)\]", line):
            intent = heading[1].strip()
        elif line and line[0] not in "#;":
            if not intent:
                raise DocumentError("a sentence comes before the first [Intent]", number)
            rule = re.fullmatch(r"([\w-]+)\s*=\s*(.*)", line)
            yield (intent, rule[1], rule[2]) if rule else (intent, "", line.removeprefix("\\"))


def add_rhasspy(draft: Draft, text: str, file: Path) -> None:
    converter, parsed = _Converter(draft, file), []
    for intent, rule, line in _lines(text):
        try:
            parsed.append((intent, rule, line, item := converter.parse(line, intent)))
            converter.rules |= {f"{intent}.{rule}": item} if rule else {}
        except DocumentError as error:
            draft.note(f'left out of {intent}: "{line}", because {error}')
    for intent, rule, line, item in parsed:
        try:
            if rule:
                draft.rules[f"{intent}.{rule}"] = converter.template(item)
            else:
                draft.intents.setdefault(intent, []).append(converter.template(item))
        except DocumentError as error:
            draft.note(f'left out of {intent}: "{line}", because {error}')
