"""Spoken numbers, as expressions that grow with the number of digits and not with the size of the range."""

from collections.abc import Mapping

from myna.base.errors import DocumentError
from myna.grammar.expressions import NOTHING, Choice, Expression, Phrase, Sequence, Tagged, optional
from myna.model.number_words import NumberWords

LARGEST = 999_999_999
MOST_STEPS = 1000  # in a range that leaves numbers out


def _any_of(phrases: list[str]) -> Expression:
    return Choice([Phrase(phrase, 0) for phrase in phrases])


def _small(words: NumberWords, number: int) -> Expression:
    parts = [number] if number in words.small else [number - number % 10, number % 10]
    return Tagged("add", number, Sequence([_any_of(words.small.get(part, [])) for part in parts]))


def _listed(phrases: dict[int, list[str]], numbers: range) -> list[Expression]:
    return [Tagged("add", number, _any_of(phrases[number])) for number in phrases if number in numbers]


def _rest(words: NumberWords, scale: int, lowest: int, highest: int) -> Expression:
    """What follows a scale's word."""
    if not words.empty_place:
        return Sequence([Choice([NOTHING, _any_of(words.joiners)]), _natural(words, lowest, highest)])
    place = scale // 10
    after_gap = Sequence([_any_of(words.empty_place), _natural(words, lowest, min(highest, place - 1))])
    lone_digit = Tagged("times", place, _natural(words, -(-lowest // place), highest // place))
    return Choice([after_gap, _natural(words, max(lowest, place), highest), lone_digit])


def _with_scale(words: NumberWords, scale: int, counts: range, rests: range) -> Expression:
    count = _natural(words, counts[0], counts[-1])
    count = Choice([count, *_listed({1: words.one_before_scale} | words.counts, counts)])
    rest = _rest(words, scale, max(1, rests[0]), rests[-1])
    scaled = [Tagged("times", scale, count), _any_of(words.scales[scale])]
    return Sequence([*scaled, optional(rest) if 0 in rests else rest])


def _natural(words: NumberWords, lowest: int, highest: int) -> Expression:
    choices = []
    for scale in sorted(words.scales, reverse=True):
        if highest < max(lowest, scale):
            continue
        (first, first_rest), (last, last_rest) = divmod(max(lowest, scale), scale), divmod(highest, scale)
        blocks = [(range(first, first + 1), range(first_rest, last_rest + 1 if first == last else scale))]
        if first < last:
            blocks += [(range(first + 1, last), range(scale)), (range(last, last + 1), range(last_rest + 1))]
        choices += [_with_scale(words, scale, counts, rests) for counts, rests in blocks if counts]
        highest = scale - 1
    return Choice(choices + [_small(words, number) for number in range(lowest, min(highest, 99) + 1)])


def _digit_by_digit(words: NumberWords, number: int) -> Expression:
    phrases = (words.small.get(digit, []) + words.digits.get(digit, []) for digit in map(int, str(number)))
    return Tagged("add", number, Sequence([_any_of(each) for each in phrases]))


def spoken_range(words: NumberWords, lowest: int, highest: int, line: int, step: int = 1) -> Expression:
    """Every way to say the numbers from `lowest` to `highest`, tagged so that they add up to their value."""
    if lowest > highest:
        raise DocumentError(f"the range from {lowest} to {highest} is empty; put the lower number first", line)
    if max(-lowest, highest) > LARGEST:
        raise DocumentError(f"numbers go up to {LARGEST:,}", line)
    if not words.small:
        raise DocumentError("this model's language has no number words; give them under language_data", line)
    if step != 1:
        if not step or (highest - lowest) // step >= MOST_STEPS:
            raise DocumentError(f"a range with a step may hold from 1 to {MOST_STEPS:,} numbers", line)
        return Choice([spoken_range(words, each, each, line) for each in range(lowest, highest + 1, step)])
    negative = Sequence([_any_of(words.minus), _natural(words, max(1, -highest), -lowest)])
    ways = [_natural(words, max(0, lowest), highest), Tagged("times", -1, negative)]
    ways += [each for table in (words.counts, words.digits) for each in _listed(table, range(lowest, highest + 1))]
    if words.digits and lowest == highest >= 10:  # a numeral may be a year, a room or a telephone number
        ways.append(_digit_by_digit(words, lowest))
    return Choice(ways)


def as_ordinal(number: Expression, ordinals: Mapping[str, str]) -> Expression:
    """With the last word changed, as from "twenty one" to "twenty first"."""
    match number:
        case Phrase(text, line) if text in ordinals:
            return Phrase(ordinals[text], line)
        case Tagged(kind, argument, item):
            return Tagged(kind, argument, as_ordinal(item, ordinals))
        case Choice(items):
            return Choice([as_ordinal(item, ordinals) for item in items])
        case Sequence([*before, last]):
            ways: list[Expression] = [Sequence([*before, as_ordinal(last, ordinals)])]
            if isinstance(last, Choice) and NOTHING in last.items:
                ways.append(as_ordinal(Sequence(before), ordinals))
            return Choice(ways)
    return Choice([])
