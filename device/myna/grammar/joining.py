"""Writes out the words that a template makes of several parts, as in `ticket[s]`, `[un]<verb>` and `{name}'s`."""

from collections.abc import Callable, Iterable
from itertools import pairwise, takewhile
from typing import NamedTuple

from myna.base.errors import DocumentError
from myna.base.text import is_in_word, join_words, split_words
from myna.grammar.expressions import AnyOrder, Choice, Expression, Joined, Phrase, Reference, Sequence, Tagged, Word

MOST_FORMS = 100_000  # in a whole grammar
MOST_CHARACTERS = 2_000_000
DEEPEST_NESTING = 100

# What an expression may have at one end. Two slots never share a word.
SLOT_LETTER, FREE_LETTER = 1, 2


class Part(NamedTuple):
    text: str
    tags: tuple[Tagged, ...] = ()  # around it, the outermost first
    whole: Expression | None = None  # in place of text: what cannot be written out, such as a number


class _Ends(NamedTuple):
    first: int = 0
    last: int = 0
    may_be_empty: bool = False


type Form = tuple[Part, ...]

_SPACE: Form = (Part(" "),)


def _is_free(part: Part) -> bool:
    return not part.tags and part.whole is None


def _followed_by(left: Form, right: Form) -> Form:
    if left and right and _is_free(left[-1]) and _is_free(right[0]):
        return (*left[:-1], Part(left[-1].text + right[0].text), *right[1:])
    return left + right


def _leading_letters(text: Iterable[str]) -> str:
    return "".join(takewhile(is_in_word, text))


def _fullest_spacings(forms: list[Form]) -> list[Form]:
    """The forms of `air[ ]con` sound the same, so only one is kept."""
    kept: dict[object, tuple[int, Form]] = {}
    for form in forms:
        text = "x".join(part.text for part in form)
        squeezed = tuple((part.text.replace(" ", "").replace("-", ""), *part[1:]) for part in form)
        gaps = len(f"x{text}x".replace("-", " ").split())
        if squeezed not in kept or gaps > kept[squeezed][0]:
            kept[squeezed] = gaps, form
    return [form for _, form in kept.values()]


def _words_in(forms: list[Form]) -> set[str]:
    return {word for form in forms for part in form for word in split_words(part.text)}


def _expression_of(form: Form, line: int) -> Expression:
    texts = [part.text for part in form]
    for at, (left, right) in enumerate(pairwise(form)):
        head, tail = _leading_letters(texts[at + 1]), _leading_letters(reversed(texts[at]))[::-1]
        if head and _is_free(right) and left.whole:
            raise DocumentError("letters cannot be joined to the end of a number or a group; put a space there", line)
        if head and tail and _is_free(right):
            texts[at : at + 2] = texts[at] + head, texts[at + 1].removeprefix(head)
        elif head and tail and _is_free(left):
            texts[at : at + 2] = texts[at].removesuffix(tail), tail + texts[at + 1]
    items = []
    for part, text in zip(form, texts, strict=True):
        item = part.whole or Phrase(text, line)
        if text != part.text and part.tags and part.tags[-1].kind == "slot":  # the value has no prefix or suffix
            item = Tagged("value", join_words(split_words(part.text)), item)
        for tag in reversed(part.tags):
            item = Tagged(tag.kind, tag.argument, item, tag)
        items.append(item)
    return Sequence(items)


class Joiner:
    """Serves one grammar, whose templates share a limit on what is written out."""

    def __init__(self, look_up: Callable[[Reference], Expression]) -> None:
        self._look_up = look_up
        self.closed_up: set[str] = set()  # words that may be typed, as "aircon", but that are two in the graph
        self._known_ends: dict[Expression, _Ends] = {}
        self._forms_left, self._characters_left = MOST_FORMS, MOST_CHARACTERS

    def _ends(self, expression: Expression, depth: int = 0) -> _Ends:
        if isinstance(expression, Phrase | Word):
            text = expression.text
            return _Ends(FREE_LETTER * is_in_word(text[:1]), FREE_LETTER * is_in_word(text[-1:]))
        if depth > DEEPEST_NESTING:
            raise DocumentError("rules and brackets are nested too deeply to be joined to a word")
        if expression not in self._known_ends:
            self._known_ends[expression] = _Ends()  # for a rule that ends with itself
            self._known_ends[expression] = self._find_ends(expression, depth + 1)
        return self._known_ends[expression]

    def _find_ends(self, expression: Expression, depth: int) -> _Ends:
        match expression:
            case Reference():
                return self._ends(self._look_up(expression), depth)
            case Tagged(item=item):
                first, last, may_be_empty = self._ends(item, depth)
                return _Ends(min(first, SLOT_LETTER), min(last, SLOT_LETTER), may_be_empty)
            case Choice(items):
                ends = [self._ends(item, depth) for item in items]
                firsts, lasts = (max((each[side] for each in ends), default=0) for side in (0, 1))
                return _Ends(firsts, lasts, any(each.may_be_empty for each in ends))
            case Sequence(items) | Joined(items):
                whole = _Ends(may_be_empty=True)
                for first, last, may_be_empty in (self._ends(item, depth) for item in items):
                    whole = _Ends(
                        max(whole.first, first * whole.may_be_empty),
                        max(last, whole.last * may_be_empty),
                        whole.may_be_empty and may_be_empty,
                    )
                return whole
        return _Ends() if isinstance(expression, AnyOrder) else _Ends(last=SLOT_LETTER)

    def _product(self, lefts: list[Form], rights: list[Form], line: int) -> list[Form]:
        lengths = [sum(len(part.text) for form in forms for part in form) for forms in (lefts, rights)]
        self._forms_left -= len(lefts) * len(rights)
        self._characters_left -= lengths[0] * len(rights) + lengths[1] * len(lefts)
        if min(self._forms_left, self._characters_left) < 0:
            raise DocumentError("a group with this many forms needs spaces around it", line)
        return [_followed_by(left, right) for left in lefts for right in rights]

    def forms(self, expression: Expression, line: int, within: tuple[Expression, ...] = ()) -> list[Form]:
        """Every way to write it."""
        if expression in within or len(within) > DEEPEST_NESTING:
            return [(Part("", whole=expression),)]
        within = (*within, expression)
        match expression:
            case Phrase(text):
                return [(Part(text),)]
            case Reference():
                return self._product([()], self.forms(self._look_up(expression), line, within), line)
            case Choice(items):
                return [form for item in items for form in self.forms(item, line, within)]
            case Sequence(items) | Joined(items):
                forms: list[Form] = [()]
                for at, item in enumerate(items):
                    if at and isinstance(expression, Sequence):
                        forms = [_followed_by(form, _SPACE) for form in forms]
                    forms = self._product(forms, self.forms(item, line, within), line)
                return forms
            case Tagged(kind, _, item) if kind in ("slot", "value", "fixed"):
                forms = self.forms(item, line, within)
                if all(len(form) == 1 for form in forms):
                    return [(part._replace(tags=(expression, *part.tags)),) for (part,) in forms]
            case AnyOrder():
                return [(*_SPACE, Part("", whole=expression), *_SPACE)]
        return [(Part("", whole=expression),)]

    def written_out(self, joined: Joined) -> Expression:
        """Items that cannot share a word stay as they are."""
        runs: list[list[Expression]] = []
        last, open_run = 0, 0  # what may come just before the next item, and the first run that it may be in
        for item in joined.items:
            ends = self._ends(item)
            if last and ends.first and FREE_LETTER in (last, ends.first):
                runs[open_run:] = [[each for run in runs[open_run:] for each in run] + [item]]
            else:
                runs.append([item])
            if not (last and ends.may_be_empty):
                open_run = len(runs) - 1
            last = max(ends.last, last * ends.may_be_empty)
        return Sequence([self._choice_of(run, joined.line) if run[1:] else run[0] for run in runs])

    def _choice_of(self, run: list[Expression], line: int) -> Expression:
        forms = self.forms(Joined(run, line), line)
        if len(kept := _fullest_spacings(forms)) < len(forms):
            self.closed_up |= _words_in(forms) - _words_in(kept)
        return Choice([_expression_of(form, line) for form in kept])
