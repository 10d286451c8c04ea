"""Parses hassil's template syntax: (a|b), [optional], (a;b), <rule>, {list}, {list:slot} and {1..9:slot}."""

import re
from collections.abc import Iterator, Mapping

from myna.base.errors import DocumentError
from myna.base.text import is_in_word, split_words
from myna.grammar.expressions import (
    NOTHING,
    AnyOrder,
    Choice,
    Expression,
    Joined,
    NumberRange,
    Phrase,
    Reference,
    Sequence,
    Tagged,
)
from myna.grammar.source_text import narrowed

DEEPEST_BRACKETS = 60
MOST_PARTS = 4000  # in a row: groups, and the text between them

type Scope = Mapping[str, Expression] | None

_TEXT = r"[^()\[\]{}<>|;]+"
_PLAIN = re.compile(f"(?:{_TEXT})?")
_TOKEN = re.compile(rf"{_TEXT}|<{_TEXT}>|\{{{_TEXT}\}}|.")
_ESCAPED_SIGN = re.compile(r"\\[()\[\]{}<>|;]")
_CLOSERS = {"(": ")", "[": "]"}
_RANGE = re.compile(r"(-?\d{1,15})\s*\.\.\s*(-?\d{1,15})(?:\s*,\s*(\d{1,15}))?")

# Other programs' syntax, which would pass for words and punctuation.
_FOREIGN_RANGE = re.compile(r"\d\s*\.\.\s*-?\d")
_FOREIGN_IN_TEXT = {
    r"(?<!\w)[$@][^\W\d]": "$ and @ name nothing here; write {list} or <rule>, or use myna grammar import",
    r"[^\W\d]:[^\W\d]": "a colon gives no value here; write the entry as {say: ..., value: ...}",
    r"[^\W\d]/[^\W\d]": "a slash gives no choice here; write (a|b)",
}
_ANY_FOREIGN_SIGN = re.compile("[$@:/]")


def is_plain(template: str) -> bool:
    return bool(_PLAIN.fullmatch(narrowed(template)))


def _slot(content: str, line: int, scope: Scope) -> Expression:
    source, named, slot = (part.strip() for part in content.partition(":"))
    bounds = _RANGE.fullmatch(source)
    if not source or (not slot and (named or bounds)):
        raise DocumentError(f"{{{content}}} needs both a list and a slot's name, as in {{station:destination}}")
    if "@" in (source[0], slot[:1]):
        raise DocumentError(f"{{{content}}} is a capture for a response, which Myna does not have; remove the @")
    if bounds:
        return Tagged("slot", slot, NumberRange(int(bounds[1]), int(bounds[2]), line, int(bounds[3] or 1)))
    return Tagged("slot", slot or source, Reference(f"{{{source}}}", line, scope))


def _phrase(text: str, line: int, is_entry: bool) -> Phrase:
    if ".." in text and _FOREIGN_RANGE.search(text):
        raise DocumentError("a range needs braces and a slot's name, as in {1..10:count}")
    if not is_entry and _ANY_FOREIGN_SIGN.search(text):
        for pattern, cause in _FOREIGN_IN_TEXT.items():
            if re.search(pattern, text):
                raise DocumentError(cause)
    return Phrase(text, line)


def _may_join(left: Expression, right: Expression) -> bool:
    ends_word = isinstance(left, Phrase) and not is_in_word(left.text[-1])
    return not ends_word and not (isinstance(right, Phrase) and not is_in_word(right.text[0]))


def _sequence(items: list[Expression], line: int) -> Expression:
    if len(items) < 2:
        return items[0] if items else NOTHING
    parts: list[Expression] = []
    run: list[Expression] = []

    def end_run() -> None:
        parts.extend([Joined(run.copy(), line)] if run[1:] else run)
        run.clear()

    for at, item in enumerate(items, 1):
        if run and not _may_join(run[-1], item):
            end_run()
        if parts and isinstance(item, Phrase) and item.text == " " and at < len(items):
            continue
        if run and isinstance(item, Phrase) and (gap := item.text.find(" ")) > 0:  # only the first word joins
            run.append(Phrase(item.text[:gap], line))
            end_run()
            item = Phrase(item.text[gap:], line)
        run.append(item)
    end_run()
    return Sequence(parts) if parts[1:] else parts[0]


def _has_listing_comma(items: list[Expression]) -> bool:
    """Rhino writes a choice as (the, all)."""
    text = "".join(each.text if isinstance(each, Phrase) else "x" for each in items)
    return "," in text and bool(re.search(r"[^\s,]\s*,(?!\d{3})\s*[^\s,]", text))


class _Parser:
    def __init__(self, template: str, line: int, scope: Scope, is_entry: bool) -> None:
        self._tokens: Iterator[str] = (found[0] for found in _TOKEN.finditer(template))
        self._line, self._scope, self._is_entry = line, scope, is_entry
        self._space = Phrase(" ", line)

    def _leaf(self, token: str, follows_group: bool) -> Expression:
        if token[0] == "<":
            return Reference(f"<{token[1:-1].strip()}>", self._line, self._scope)
        if token[0] == "{":
            return _slot(token[1:-1], self._line, self._scope)
        if follows_group and token[0] in "*+" and not self._is_entry:
            raise DocumentError(f"{token[0]} repeats nothing here; write a rule that ends with itself")
        return self._space if token == " " else _phrase(token, self._line, self._is_entry)

    def up_to(self, closer: str, depth: int = 0) -> Expression:
        """Takes the tokens of one group, and its closing bracket."""
        if depth > DEEPEST_BRACKETS:
            raise DocumentError("brackets nested too deeply")
        members: list[Expression] = []
        items: list[Expression] = []
        separator = ""
        while (token := next(self._tokens, "")) != closer:
            if len(items) > MOST_PARTS:
                raise DocumentError(f"the grammar is too large: a sentence has more than {MOST_PARTS:,} parts")
            if token in _CLOSERS:
                items.append(self.up_to(_CLOSERS[token], depth + 1))
            elif token in ("|", ";"):
                if separator not in ("", token):
                    raise DocumentError("both | and ; in one group (put brackets around one of them)")
                members.append(_sequence(items, self._line))
                separator, items = token, []
            elif not token:
                raise DocumentError(f"a missing '{closer}'")
            elif token in (")", "]"):
                raise DocumentError(f"an unexpected '{token}'" + (f" (is a '{closer}' missing?)" if closer else ""))
            elif token in ("{", "}", "<", ">"):
                raise DocumentError(f"a stray or unclosed '{token}'")
            else:
                items.append(self._leaf(token, bool(items)))
        if closer and not separator and _has_listing_comma(items):
            raise DocumentError("a comma gives no choice here; write (a|b), or remove it if both parts are said")
        members.append(_sequence(items, self._line))
        if separator == ";":  # an empty part says nothing, but would double the orders
            members = [AnyOrder([each for each in members if not _is_empty(each)])]
        return Choice([*members, NOTHING] if closer == "]" else members)


def _is_empty(expression: Expression) -> bool:
    return expression is NOTHING or (isinstance(expression, Phrase) and not split_words(expression.text))


def parse_template(template: str, line: int, scope: Scope = None, is_entry: bool = False) -> Expression:
    """The entries of lists are names, which may hold signs that in a sentence would be another program's syntax."""
    template = narrowed(template)
    text = _ESCAPED_SIGN.sub(" ", template) if "\\" in template else template
    try:
        if not _PLAIN.fullmatch(text):
            return _Parser(text, line, scope, is_entry).up_to("")
        phrase = _phrase(text.strip(), line, is_entry)
    except DocumentError as error:
        shown = template if len(template) < 80 else template[:77] + "..."
        raise DocumentError(f'{error} in "{shown}"', line) from error
    if not text[:1].isalpha() and _is_empty(phrase):
        raise DocumentError("this template has no words", line)
    return phrase
