"""Parses hassil's template syntax: (a|b), [optional], (a;b), <rule>, {list}, {list:slot} and {1..9:slot}."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product

from myna.base.errors import DocumentError
from myna.base.text import is_han, split_words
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
from myna.grammar.source_text import narrowed

DEEPEST_BRACKETS = 60
MOST_JOINED_SPELLINGS = 1000
MOST_JOINED_CHARACTERS = 2_000_000  # in a whole grammar

_TEXT = r"[^()\[\]{}<>|;]+"
_PLAIN = re.compile(f"(?:{_TEXT})?")
_TOKEN = re.compile(rf"{_TEXT}|<{_TEXT}>|\{{{_TEXT}\}}|.")
_CLOSERS = {"(": ")", "[": "]"}
_RANGE = re.compile(r"(-?\d{1,15})\s*\.\.\s*(-?\d{1,15})")
_WORD_OR_GAP = re.compile(r"\s+|\S+")


@dataclass(eq=False, repr=False, slots=True)
class _Piece:
    """Part of a template, before it is known where its words end: `ticket[s]` is one word in two pieces."""

    expression: Expression
    spellings: Callable[[], list[str]] | None  # every text that it can be; None if it has references
    joins_left: bool = False
    joins_right: bool = False


def words_of(text: str, line: int) -> Sequence:
    # split_words is far quicker on a lone word.
    return Sequence([Word(word, line) for chunk in text.split() for word in split_words(chunk)])


def _in_word(character: str) -> bool:
    return character in ("'", "\u2019") or (bool(split_words(character)) and not is_han(character))


def _slot(content: str, line: int) -> Expression:
    source, named, slot = (part.strip() for part in content.partition(":"))
    bounds = _RANGE.fullmatch(source)
    if not source or (not slot and (named or bounds)):
        raise DocumentError(f"{{{content}}} needs both a list and a slot's name, as in {{station:destination}}", line)
    item = NumberRange(int(bounds[1]), int(bounds[2]), line) if bounds else Reference(f"{{{source}}}", line)
    return Tagged("slot", slot or source, item)


def _cannot_join(line: int) -> DocumentError:
    return DocumentError("a group with slots, rules or this many forms needs spaces around it", line)


def _text_piece(text: str, line: int) -> _Piece:
    return _Piece(words_of(text, line), lambda: [text], _in_word(text[0]), _in_word(text[-1]))


def _leaves(token: str, line: int) -> list[_Piece]:
    if token[0] == "<":
        return [_Piece(Reference(f"<{token[1:-1].strip()}>", line), None)]
    if token[0] == "{":
        return [_Piece(_slot(token[1:-1], line), None)]
    first, *rest = _WORD_OR_GAP.findall(token)  # only the outer words can join a group
    return [_text_piece(part, line) for part in (first, "".join(rest[:-1]), *rest[-1:]) if part]


def _spellings(piece: _Piece, line: int) -> list[str]:
    if piece.spellings is None:
        raise _cannot_join(line)
    return piece.spellings()


def _any_order(members: list[_Piece]) -> _Piece:
    expressions = [each.expression for each in members]
    # An empty part says nothing, but would double the orders.
    return _Piece(AnyOrder([each for each in expressions if not isinstance(each, Sequence) or each.items]), None)


def _optional(inner: _Piece, line: int) -> _Piece:
    return _Piece(
        optional(inner.expression), lambda: [*_spellings(inner, line), ""], inner.joins_left, inner.joins_right
    )


def _choice(members: list[_Piece], line: int) -> _Piece:
    return _Piece(
        Choice([each.expression for each in members]),
        lambda: [text for each in members for text in _spellings(each, line)],
        any(each.joins_left for each in members),
        any(each.joins_right for each in members),
    )


class TemplateParser:
    """Parses the templates of one grammar, which share a limit on the forms that are written out."""

    def __init__(self) -> None:
        self._characters_left = MOST_JOINED_CHARACTERS

    def _joined(self, pieces: list[_Piece], line: int) -> list[str]:
        texts = [""]
        for piece in pieces:
            endings = _spellings(piece, line)
            self._characters_left -= len(endings) * sum(map(len, texts)) + len(texts) * len(" ".join(endings))
            if len(texts) * len(endings) > MOST_JOINED_SPELLINGS or self._characters_left < 0:
                raise _cannot_join(line)
            texts = list(map("".join, product(texts, endings)))
        return texts

    def _sequence(self, pieces: list[_Piece], line: int) -> _Piece:
        runs: list[list[_Piece]] = []
        for piece in pieces:
            last = runs[-1][-1] if runs else None
            if last and piece.joins_left and isinstance(last.expression, Reference | Tagged):
                raise DocumentError("letters cannot be joined to the end of a rule or slot; put a space there", line)
            if last and last.joins_right and piece.joins_left:
                runs[-1].append(piece)
            else:
                runs.append([piece])
        items = [
            Choice([words_of(text, line) for text in self._joined(run, line)]) if run[1:] else run[0].expression
            for run in runs
        ]
        edges = (pieces[0].joins_left, pieces[-1].joins_right) if pieces else (False, False)
        return _Piece(Sequence(items), lambda: self._joined(pieces, line), *edges)

    def _up_to(self, closer: str, tokens: Iterator[str], line: int, depth: int = 0) -> _Piece:
        """Takes the tokens of one group, and its closing bracket."""
        if depth > DEEPEST_BRACKETS:
            raise DocumentError("brackets nested too deeply")
        members, separators = [list[_Piece]()], set()
        while (token := next(tokens, "")) != closer:
            if token in _CLOSERS:
                inner = self._up_to(_CLOSERS[token], tokens, line, depth + 1)
                members[-1].append(_optional(inner, line) if token == "[" else inner)
            elif token in ("|", ";"):
                separators.add(token)
                members.append([])
            elif not token:
                raise DocumentError(f"a missing '{closer}'")
            elif token in (")", "]"):
                raise DocumentError(f"an unexpected '{token}'" + (f" (is a '{closer}' missing?)" if closer else ""))
            elif token in ("{", "}", "<", ">"):
                raise DocumentError(f"a stray or unclosed '{token}'")
            else:
                members[-1] += _leaves(token, line)
        if len(separators) > 1:
            raise DocumentError("both | and ; in one group (put brackets around one of them)")
        sequences = [self._sequence(each, line) for each in members]
        return _any_order(sequences) if ";" in separators else _choice(sequences, line)

    def parse(self, template: str, line: int) -> Expression:
        template = narrowed(template)
        if _PLAIN.fullmatch(template):
            if not (words := words_of(template, line)).items:
                raise DocumentError("this template has no words", line)
            return words
        try:
            return self._up_to("", iter(_TOKEN.findall(template)), line).expression
        except DocumentError as error:
            shown = template if len(template) < 80 else template[:77] + "..."
            raise DocumentError(f'{error} in "{shown}"', line) from error
