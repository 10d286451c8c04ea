"""The cases of `myna grammar test`: typed sentences or recordings, each with the meaning that is wanted."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from myna.base.documents import Node, parse_yaml, read_text
from myna.base.errors import DocumentError, errors_located_in
from myna.base.manifests import read_manifest
from myna.cli.silencing import libraries_silenced
from myna.grammar import Grammar, Meaning
from myna.grammar.definitions import mapping, one_or_more, slot_value, text_of
from myna.recognition.recognizer import Recognizer

FIELDS = ("text", "path", "intent", "slots")


def _comparable(value: Any) -> Any:
    """YAML's scalars are text here, so true is the same as "true"."""
    if isinstance(value, dict):
        return {name: _comparable(each) for name, each in value.items()}
    if isinstance(value, list):
        return list(map(_comparable, value))
    return json.dumps(value) if isinstance(value, bool) else value


@dataclass(frozen=True)
class Case:
    line: int
    text: str
    audio: Path | None  # which is used in place of the text
    wanted: Meaning | None  # None if it should be refused

    def is_met_by(self, got: list[Meaning]) -> bool:
        """Several meanings are a refusal."""
        if not self.wanted or len(got) != 1:
            return not self.wanted and len(got) != 1
        return got[0].intent == self.wanted.intent and _comparable(got[0].slots) == _comparable(self.wanted.slots)


def _plain(node: Node) -> Any:
    if isinstance(node.value, dict):
        return {name: _plain(each) for name, each in node.value.items()}
    return list(map(_plain, node.value)) if isinstance(node.value, list) else slot_value(node)


def _case(line: int, fields: Mapping[str, str], slots: Any, folder: Path) -> Case:
    text, path, intent = (fields.get(name, "") for name in FIELDS[:3])
    if not (text or path):
        raise DocumentError("a case needs a 'text' to type, or the 'path' of a recording", line)
    if not isinstance(slots, dict) or (slots and not intent):
        raise DocumentError("'slots' must map names to values, and needs an 'intent'", line)
    return Case(line, "" if path else text, folder / path if path else None, Meaning(intent, slots) if intent else None)


def _from_yaml(path: Path) -> Iterator[Case]:
    for node in one_or_more(parse_yaml(read_text(path)), "the list of cases"):
        fields = mapping(node, "a case", FIELDS)
        texts = {name: text_of(each) for name, each in fields.items() if name != "slots"}
        yield _case(node.line, texts, (_plain(fields["slots"]) if "slots" in fields else None) or {}, path.parent)


def _from_table(path: Path) -> Iterator[Case]:
    if not (rows := read_manifest(path, ["intent"], ["text", "path", "slots"])):
        raise DocumentError("the table has no cases")
    for line, row in rows:
        try:
            slots = json.loads(row.get("slots") or "{}")
        except ValueError, RecursionError:
            raise DocumentError('slots must be JSON, such as {"size": "large"}', line) from None
        yield _case(line, row, slots, path.parent)


def read_cases(path: Path) -> list[Case]:
    with errors_located_in(path):
        return list(_from_yaml(path) if path.suffix.lower() in (".yaml", ".yml", ".json") else _from_table(path))


def try_cases(grammar: Grammar, cases: list[Case]) -> Iterator[tuple[Case, list[Meaning]]]:
    """Each with the meanings that it got. For a recording that is the one that a kiosk would be left with."""

    @cache
    def recognizer() -> Recognizer:
        with libraries_silenced():
            return Recognizer(grammar)

    for case in cases:
        if case.audio:
            results: list[Any] = recognizer().recognize(case.audio)
            yield case, [Meaning(each.intent, each.slots) for each in results if each.status in ("ok", "amended")][-1:]
        else:
            yield case, grammar.parse_all(case.text)
