"""The built-in types. A language's templates give their words and fill fields, from which the value is worked out."""

import datetime
import math
import re
from collections import ChainMap, Counter
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from myna.base.documents import Node
from myna.base.errors import DocumentError, suggestion
from myna.grammar.definitions import DefinitionReader, mapping, number_of, whole_numbers, whole_range
from myna.grammar.expressions import NOTHING, Choice, Expression, NumberRange, Repeat, Sequence, Tagged, Typed
from myna.grammar.language import Language
from myna.grammar.numbers import as_ordinal, spoken_range

LONGEST_STRING = 40  # of digits or letters, where a length is given
SHORTEST_CODE = 3  # shorter strings are usually parts of a longer one
ORDINALS = 1, 999
DECIMALS = -9999, 9999
LEAP_YEAR = 2000
DAY_MINUTES, HALF_DAY_MINUTES = 24 * 60, 12 * 60

type Fields = list[tuple[str, Any]]

_ANY_LANGUAGES_DIGITS = Node({"1": Node("{0..9:symbol}", 0)}, 0)


def _sums(fields: Fields) -> Counter[str]:
    """A field that is filled twice adds up, as "nineteen" and "eighty four" do in a year."""
    sums = Counter[str]()
    for name, value in fields:
        sums[name] += value if isinstance(value, int) else 0
    return sums


def _date(fields: Fields) -> str | None:
    sums = _sums(fields)
    try:
        date = datetime.date(sums.get("year", LEAP_YEAR), sums["month"], sums["day"])
    except ValueError, OverflowError:
        return None
    return date.isoformat() if "year" in sums else f"--{date:%m-%d}"


def _time(earliest: int, latest: int, fields: Fields) -> str | None:
    """`from_hour` starts the twelve hours in which a time on the twelve-hour clock falls."""
    sums = _sums(fields)
    minutes = 60 * sums["hour"] + sums["minute"] - sums["minutes_before"]
    if "from_hour" in sums:
        minutes = 60 * sums["from_hour"] + (minutes - 60 * sums["from_hour"]) % HALF_DAY_MINUTES
    minutes %= DAY_MINUTES
    is_in_range = (minutes - earliest) % DAY_MINUTES <= (latest - earliest) % DAY_MINUTES
    return f"{minutes // 60:02}:{minutes % 60:02}" if is_in_range else None


def _decimal(lowest: float, highest: float, step: float, fields: Fields) -> float | None:
    sums, decimals = _sums(fields), "".join(str(value) for name, value in fields if name == "decimals")
    if decimals and not decimals.isdecimal():
        return None
    number = float(f"{sums['number']}.{decimals}") * sums.get("sign", 1) or 0.0
    steps = (number - lowest) / step if step else 0
    return number if lowest <= number <= highest and math.isclose(steps, round(steps), abs_tol=1e-6) else None


def _symbols(count: int, fields: Fields) -> str:
    return "".join(str(value) for _, value in fields).upper() * count


def _ends_of_range(node: Node, complaint: str) -> list[Node]:
    if not isinstance(node.value, list) or len(node.value) != 2:
        raise DocumentError(complaint, node.line)
    return node.value


def _templates(node: Node, language: Language, number: Expression = NOTHING) -> Expression:
    return DefinitionReader(ChainMap({"{number}": number}, language.definitions)).templates(node)


def _date_type(node: Node, language: Language, _: Mapping[str, Node]) -> Expression:
    return Tagged("type", _date, _templates(node, language))


def _yes_no_type(node: Node, language: Language, _: Mapping[str, Node]) -> Expression:
    answers = mapping(node, "yes_no", ("yes", "no"))
    return Choice([Tagged("value", name == "yes", _templates(each, language)) for name, each in answers.items()])


def _time_type(node: Node, language: Language, options: Mapping[str, Node]) -> Expression:
    bounds, complaint = [0, DAY_MINUTES - 1], 'a range of times is written as range: ["08:00", "18:00"]'
    for at, end in enumerate(_ends_of_range(options["range"], complaint) if "range" in options else ()):
        if not (found := re.fullmatch("([01]?[0-9]|2[0-3]):([0-5][0-9])", str(end.value))):
            raise DocumentError(complaint, end.line)
        bounds[at] = 60 * int(found[1]) + int(found[2])
    return Tagged("type", partial(_time, bounds[0], bounds[1]), _templates(node, language))


def _ordinal_type(node: Node, language: Language, options: Mapping[str, Node]) -> Expression:
    lowest, highest = whole_range(options["range"]) if "range" in options else ORDINALS
    number = spoken_range(language.numbers, max(1, lowest), highest, options["range"].line if options else 0)
    number = Tagged("number", 0, as_ordinal(number, language.ordinals) if language.ordinals else number)
    return Tagged("type", lambda fields: _sums(fields)["number"], _templates(node, language, number))


def _decimal_type(node: Node, language: Language, options: Mapping[str, Node]) -> Expression:
    complaint = "a range is two numbers, the lower first, as in range: [16, 28.5]"
    lowest, highest = map(number_of, _ends_of_range(options["range"], complaint)) if "range" in options else DECIMALS
    line = options["range"].line if "range" in options else 0
    if lowest > highest:
        raise DocumentError(complaint, line)
    whole = NumberRange(int(max(0, lowest, -highest)), int(max(-lowest, highest)), line)
    value = partial(_decimal, lowest, highest, number_of(options["step"]) if "step" in options else 0)
    return Tagged("type", value, _templates(node, language, whole))


def _lengths(node: Node) -> range:
    complaint = f"a length is from 1 to {LONGEST_STRING}, or a shortest and a longest, as in length: [4, 8]"
    bounds = whole_numbers(node, 2 if isinstance(node.value, list) else 1, complaint)
    if not 1 <= bounds[0] <= bounds[-1] <= LONGEST_STRING:
        raise DocumentError(complaint, node.line)
    return range(bounds[0], bounds[-1] + 1)


def _string_type(node: Node, language: Language, options: Mapping[str, Node]) -> Expression:
    """The language has a template for one symbol, and perhaps for one that stands two or three times."""
    runs: dict[int, Expression] = {
        int(count): Tagged("slot", "run", Tagged("type", partial(_symbols, int(count)), _templates(each, language)))
        for count, each in mapping(node, "this type", ("1", "2", "3")).items()
    }
    if "length" not in options:
        return Tagged("type", partial(_symbols, 1), Repeat(Choice(list(runs.values()))))
    lengths = _lengths(options["length"])
    # One symbol too many or too few is heard and refused. Otherwise the search would drop one, or make one up.
    margin = int(lengths[0] >= SHORTEST_CODE)
    rests: dict[int, Expression] = {}  # what may follow so many symbols
    for said in range(lengths[-1] + margin, -1, -1):
        ways = [Sequence([run, rests[said + count]]) for count, run in runs.items() if said + count in rests]
        ending = [NOTHING] if said >= lengths[0] - margin else []
        rests[said] = Choice([*ways, *ending] if said < lengths[-1] else [*ending, *ways])
    return Tagged("type", lambda fields: text if len(text := _symbols(1, fields)) in lengths else None, rests[0])


# How each is made, and the options that it takes.
TYPES: dict[str, tuple[Callable[[Node, Language, Mapping[str, Node]], Expression], tuple[str, ...]]] = {
    "date": (_date_type, ()),
    "time": (_time_type, ("range",)),
    "digits": (_string_type, ("length",)),
    "letters": (_string_type, ("length",)),
    "ordinal": (_ordinal_type, ("range",)),
    "decimal": (_decimal_type, ("range", "step")),
    "yes_no": (_yes_no_type, ()),
}


def expression_of(typed: Typed, language: Language) -> Expression:
    name = typed.name
    if name not in TYPES:
        raise DocumentError(f"there is no type '{name}', only {', '.join(TYPES)}{suggestion(name, TYPES)}", typed.line)
    make, options = TYPES[name]
    mapping(Node(typed.options, typed.line), f"the type {name}", ("type", *options))
    if not (node := ({"digits": _ANY_LANGUAGES_DIGITS} | language.section("types")).get(name)):
        cause = f"the language '{language.code}' has no words for the type {name}; give them under language_data"
        raise DocumentError(cause, typed.line)
    return make(node, language, typed.options)
