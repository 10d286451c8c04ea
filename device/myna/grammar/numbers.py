"""Spoken numbers, as expressions that grow with the number of digits and not with the size of the range."""

from myna.base.errors import DocumentError
from myna.grammar.expressions import NOTHING, Choice, Expression, Sequence, Tagged, optional
from myna.grammar.templates import words_of
from myna.model.number_words import NumberWords

LARGEST = 999_999_999


def _any_of(phrases: list[str], line: int) -> Expression:
    return Choice([words_of(phrase, line) for phrase in phrases])


def _small(words: NumberWords, number: int, line: int) -> Expression:
    parts = [number] if number in words.small else [number - number % 10, number % 10]
    return Tagged("add", number, Sequence([_any_of(words.small.get(part, []), line) for part in parts]))


def _listed(phrases: dict[int, list[str]], numbers: range, line: int) -> list[Expression]:
    return [Tagged("add", number, _any_of(phrases[number], line)) for number in phrases if number in numbers]


def _rest(words: NumberWords, scale: int, lowest: int, highest: int, line: int) -> Expression:
    """What follows a scale's word."""
    if not words.empty_place:
        return Sequence([Choice([NOTHING, _any_of(words.joiners, line)]), _natural(words, lowest, highest, line)])
    place = scale // 10
    after_gap = Sequence([_any_of(words.empty_place, line), _natural(words, lowest, min(highest, place - 1), line)])
    lone_digit = Tagged("times", place, _natural(words, -(-lowest // place), highest // place, line))
    return Choice([after_gap, _natural(words, max(lowest, place), highest, line), lone_digit])


def _with_scale(words: NumberWords, scale: int, counts: range, rests: range, line: int) -> Expression:
    count = _natural(words, counts[0], counts[-1], line)
    count = Choice([count, *_listed({1: words.one_before_scale} | words.counts, counts, line)])
    rest = _rest(words, scale, max(1, rests[0]), rests[-1], line)
    scaled = [Tagged("times", scale, count), _any_of(words.scales[scale], line)]
    return Sequence([*scaled, optional(rest) if 0 in rests else rest])


def _natural(words: NumberWords, lowest: int, highest: int, line: int) -> Expression:
    choices = []
    for scale in sorted(words.scales, reverse=True):
        if highest < max(lowest, scale):
            continue
        (first, first_rest), (last, last_rest) = divmod(max(lowest, scale), scale), divmod(highest, scale)
        blocks = [(range(first, first + 1), range(first_rest, last_rest + 1 if first == last else scale))]
        if first < last:
            blocks += [(range(first + 1, last), range(scale)), (range(last, last + 1), range(last_rest + 1))]
        choices += [_with_scale(words, scale, counts, rests, line) for counts, rests in blocks if counts]
        highest = scale - 1
    return Choice(choices + [_small(words, number, line) for number in range(lowest, min(highest, 99) + 1)])


def _digit_by_digit(words: NumberWords, number: int, line: int) -> Expression:
    phrases = (words.small.get(digit, []) + words.digits.get(digit, []) for digit in map(int, str(number)))
    return Tagged("add", number, Sequence([_any_of(each, line) for each in phrases]))


def spoken_range(words: NumberWords, lowest: int, highest: int, line: int) -> Expression:
    """Every way to say the numbers from `lowest` to `highest`, tagged so that they add up to their value."""
    if lowest > highest:
        raise DocumentError(f"the range from {lowest} to {highest} is empty; put the lower number first", line)
    if max(-lowest, highest) > LARGEST:
        raise DocumentError(f"numbers go up to {LARGEST:,}", line)
    if not words.small:
        raise DocumentError("this model's language has no number words; write the numbers out", line)
    negative = Sequence([_any_of(words.minus, line), _natural(words, max(1, -highest), -lowest, line)])
    ways = [_natural(words, max(0, lowest), highest, line), Tagged("times", -1, negative)]
    ways += [
        each for table in (words.counts, words.digits) for each in _listed(table, range(lowest, highest + 1), line)
    ]
    if words.digits and lowest == highest >= 10:  # a numeral may be a year, a room or a telephone number
        ways.append(_digit_by_digit(words, lowest, line))
    return Choice(ways)
