"""Sentences to show a customer: the grammar's own examples, or else plain ones made from its templates."""

import random
import re
from contextlib import suppress
from functools import cache
from itertools import zip_longest

from myna.base.text import join_words
from myna.grammar import Grammar, Meaning
from myna.grammar.bigram_source import Bigram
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
from myna.grammar.labels import within
from myna.grammar.slot_types import expression_of

MOST_EXAMPLES = 6
FEWEST_EXAMPLES = 3
MOST_CHARACTERS = 140  # in all, which a small screen has room for
ONE_LINE = 44  # characters
DRAWS = 16  # for each intent
MOST_STEPS = 400  # of one draw
USUAL_NUMBERS = range(2, 6)


class _UnfitError(Exception):
    """This draw would make a poor example."""


class _Writer:
    """Any template and any entry of a list may be drawn. Among mere ways to word one thing it takes the first."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar, self._chance, self._steps = grammar, random.Random(0), 0
        self._type = cache(lambda typed: expression_of(typed, grammar.automaton.language))
        self._is_wording = cache(
            lambda part: not any(isinstance(each, Tagged | Reference) for each in within(part, grammar))
        )

    def _pick(self, choice: Choice, is_list: bool) -> Expression:
        return choice.items[0] if self._is_wording(choice) and not is_list else self._chance.choice(choice.items)

    def _write(self, expression: Expression, is_list: bool = False) -> str:
        self._steps += 1
        if self._steps > MOST_STEPS:
            raise _UnfitError
        match expression:
            case Phrase(text) | Word(text):
                return text
            case Choice(items) if items:
                return self._write(self._pick(expression, is_list), is_list)
            case Sequence(items) | AnyOrder(items):
                return " ".join(map(self._write, items))
            case Joined(items):
                endless = (each for each in items if not self._is_ending(each))
                return "".join(map(self._write, endless))
            case Repeat(item):
                return self._write(item)
            case Reference():
                return self._write(self._grammar.automaton.look_up(expression), is_list)
            case NumberRange(lowest, highest, _, step):
                numbers = range(lowest, highest + 1, step)
                return f" {self._chance.choice([each for each in USUAL_NUMBERS if each in numbers] or numbers)} "
            case Typed():
                return self._write(self._type(expression), True)
            case Tagged(kind, _, item) if kind != "correction":
                return self._write(item, kind in ("intent", "slot"))
        raise _UnfitError

    def _is_ending(self, part: Expression) -> bool:
        return isinstance(part, Choice) and NOTHING in part.items and self._is_wording(part)

    def draw(self, intent: Tagged) -> str:
        if isinstance(self._grammar.source, Bigram):
            return self._grammar.sample(self._chance)
        self._steps = 0
        with suppress(_UnfitError, RecursionError):
            return join_words(self._write(intent).split())
        return ""


def _polished(text: str, meaning: Meaning, grammar: Grammar) -> str:
    """Tries the language's rewrites, such as "a" to "an", at the end of each word. They must keep the meaning."""
    words = text.split()
    for count in range(1, len(words) + 1):
        for pattern, replacement in grammar.automaton.language.rewrites:
            with suppress(re.PatternError, IndexError):  # a user's replacement may name a group that is not there
                changed = pattern.sub(replacement, " ".join(words[:count])).split() + words[count:]
                if changed != words and grammar.parse_all(" ".join(changed)) == [meaning]:
                    words = changed
    return " ".join(words)


def _of_intent(intent: Tagged, writer: _Writer, grammar: Grammar) -> list[tuple[str, Meaning]]:
    """Each has a meaning of its own. Those that are short, and fill a slot or two, come first."""
    found: list[tuple[str, Meaning]] = []
    for text in dict.fromkeys(writer.draw(intent) for _ in range(DRAWS)):
        meanings = grammar.parse_all(text)
        if len(meanings) == 1 and all(meanings[0] != meaning for _, meaning in found):
            found.append((text, meanings[0]))
    return sorted(found, key=lambda pair: (max(len(pair[0]), ONE_LINE), not pair[1].slots))


def example_sentences(grammar: Grammar) -> list[str]:
    """Those that are made up take turns among the intents, and are the same each time."""
    if written := [text for text in grammar.source.display.examples if len(grammar.parse_all(text)) == 1]:
        return written
    writer, examples = _Writer(grammar), list[str]()
    by_intent = [_of_intent(intent, writer, grammar) for intent in grammar.source.intents[:MOST_EXAMPLES]]
    for text, meaning in (each for turn in zip_longest(*by_intent) for each in turn if each):
        is_full = sum(map(len, [*examples, text])) > MOST_CHARACTERS and len(examples) >= FEWEST_EXAMPLES
        if not is_full and len(examples) < MOST_EXAMPLES:
            examples.append(_polished(text, meaning, grammar))
    return list(dict.fromkeys(examples))
