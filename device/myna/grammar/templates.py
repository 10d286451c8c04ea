"""Parses hassil's template syntax: (a|b), [optional], (a;b), <rule>, {list}, {list:slot} and {1..9:slot}."""

import re
from dataclasses import dataclass
from itertools import product
from typing import Any

from myna.errors import DocumentError
from myna.grammar.expressions import (
    AnyOrder,
    Choice,
    Expression,
    NumberRange,
    Reference,
    Sequence,
    Tagged,
    Word,
    optional,
)
from myna.grammar.parsing import parse
from myna.text import is_han, split_words

SYNTAX = r"""
    ?start: choice | any_order
    choice: sequence ("|" sequence)*
    any_order: sequence (";" sequence)+
    sequence: (TEXT | RULE | LIST | "(" start ")" | optional)*
    optional: "[" start "]"
    TEXT: /[^()\[\]{}<>|;]+/
    RULE: /<[^()\[\]{}<>|;]+>/
    LIST: /\{[^()\[\]{}<>|;]+\}/
"""
MOST_JOINED_SPELLINGS = 1000

_PLAIN = re.compile(r"[^()\[\]{}<>|;]*")
_RANGE = re.compile(r"(-?\d{1,15})\s*\.\.\s*(-?\d{1,15})")
_WORD_OR_GAP = re.compile(r"\s+|\S+")


@dataclass(frozen=True)
class _Piece:
    """Part of a template, before it is known where its words end: `ticket[s]` is one word in two pieces."""

    expression: Expression
    spellings: list[str] | None  # every text that it can be; None if it has references or too many
    joins_left: bool = False
    joins_right: bool = False


def words_of(text: str, line: int) -> Expression:
    return Sequence([Word(word, line) for word in split_words(text)])


def _spellings(pieces: list[_Piece]) -> list[str] | None:
    texts = [""]
    for piece in pieces:
        if piece.spellings is None or len(texts) * len(piece.spellings) > MOST_JOINED_SPELLINGS:
            return None
        texts = list(map("".join, product(texts, piece.spellings)))
    return texts


def _in_word(character: str) -> bool:
    return character in ("'", "\u2019") or (bool(split_words(character)) and not is_han(character))


def _slot(content: str, line: int) -> Expression:
    source, named, slot = (part.strip() for part in content.partition(":"))
    bounds = _RANGE.fullmatch(source)
    if not source or (not slot and (named or bounds)):
        raise DocumentError(f"{{{content}}} needs both a list and a slot's name, as in {{station:destination}}", line)
    item = NumberRange(int(bounds[1]), int(bounds[2]), line) if bounds else Reference(f"{{{source}}}", line)
    return Tagged("slot", slot or source, item)


def _sequence(children: list[Any], line: int) -> _Piece:
    runs: list[list[_Piece]] = []
    for piece in (piece for child in children for piece in _pieces(child, line)):
        last = runs[-1][-1] if runs else None
        if last and piece.joins_left and isinstance(last.expression, Reference | Tagged):
            raise DocumentError("letters cannot be joined to the end of a rule or slot; put a space there", line)
        if last and last.joins_right and piece.joins_left:
            runs[-1].append(piece)
        else:
            runs.append([piece])
    items = []
    for run in runs:
        if len(run) == 1:
            items.append(run[0].expression)
        elif spellings := _spellings(run):
            items.append(Choice([words_of(text, line) for text in spellings]))
        else:
            raise DocumentError("a group with slots, rules or this many forms needs spaces around it", line)
    pieces = [piece for run in runs for piece in run]
    edges = (pieces[0].joins_left, pieces[-1].joins_right) if pieces else (False, False)
    return _Piece(Sequence(items), _spellings(pieces), *edges)


def _group(kind: str, members: list[_Piece]) -> _Piece:
    expressions = [each.expression for each in members]
    if kind == "any_order":
        return _Piece(AnyOrder(expressions), None)
    spellings = None
    if all(each.spellings for each in members):
        spellings = [text for each in members for text in each.spellings or ()] + [""] * (kind == "optional")
    edges = any(each.joins_left for each in members), any(each.joins_right for each in members)
    return _Piece(optional(expressions[0]) if kind == "optional" else Choice(expressions), spellings, *edges)


def _pieces(tree: Any, line: int) -> list[_Piece]:
    if not isinstance(tree, str):
        if tree.data == "sequence":
            return [_sequence(tree.children, line)]
        return [_group(tree.data, [_pieces(child, line)[0] for child in tree.children])]
    if tree[0] == "<":
        return [_Piece(Reference(f"<{tree[1:-1].strip()}>", line), None)]
    if tree[0] == "{":
        return [_Piece(_slot(tree[1:-1], line), None)]
    parts = _WORD_OR_GAP.findall(tree)
    return [_Piece(words_of(part, line), [part], _in_word(part[0]), _in_word(part[-1])) for part in parts]


def parse_template(template: str, line: int) -> Expression:
    if _PLAIN.fullmatch(template):
        if not split_words(template):
            raise DocumentError("this template has no words", line)
        return words_of(template, line)
    try:
        tree = parse(SYNTAX, template)
    except DocumentError as error:
        shown = template if len(template) < 80 else template[:77] + "..."
        raise DocumentError(f'{error} in "{shown}"', line) from error
    return _pieces(tree, line)[0].expression
