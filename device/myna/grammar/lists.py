"""Lists that come from outside a grammar's text: from a table, or from a program. One odd entry never refuses one."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from myna.base.errors import DocumentError, GrammarError, MynaError
from myna.base.manifests import parse_table
from myna.base.text import join_words, split_words
from myna.grammar.definitions import number_or_text
from myna.grammar.expressions import Choice, Expression, Phrase, SlotValue, Source, Tagged, Word
from myna.grammar.templates import is_plain, parse_template

LONGEST_TEXT = 500  # in JSON
LARGEST_NUMBER = 1e15


class Entry(NamedTuple):
    """`say` is a template. `pronunciation` has the phones of all its words, with | between ways to say them.

    With no value, plain words stand for themselves as they are written, and a template for the words that were said.
    """

    say: str
    value: SlotValue | None = None
    pronunciation: str = ""


type Entries = Sequence[Entry | tuple[str, SlotValue]]  # the first of a pair is plain words


def read_entries(table: str, name: str) -> list[Entry]:
    try:
        rows = [row for _, row in parse_table(table, name, ["say"], ["value", "pronunciation"])]
    except MynaError as error:
        raise GrammarError(str(error)) from None
    values = [number_or_text(row["value"]) if row.get("value") else None for row in rows]
    # A column of codes stays text throughout, though some of them look like numbers.
    if any(isinstance(value, str) for value in values):
        values = [row["value"] or None for row in rows]
    return [Entry(row["say"], value, row.get("pronunciation", "")) for row, value in zip(rows, values, strict=True)]


def _is_value(value: object) -> bool:
    if isinstance(value, str):
        return len(value) <= LONGEST_TEXT and not any("\ud800" <= character <= "\udfff" for character in value)
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < LARGEST_NUMBER


def entries_from_json(items: Iterable[object]) -> Entries:
    """A text is plain words, and its own value. An object has the fields of an Entry."""
    entries: list[Entry | tuple[str, SlotValue]] = []
    for at, item in enumerate(items):
        if isinstance(item, str) and _is_value(item):
            entries.append((item, item))
        elif (
            isinstance(item, dict)
            and {"say"} <= item.keys() <= set(Entry._fields)
            and all(_is_value(each) and (key == "value" or isinstance(each, str)) for key, each in item.items())
        ):
            entries.append(Entry(**item))
        else:
            raise MynaError(f'item {at} must be text, or like {{"say": "new street", "value": "BHM"}}')
    return entries


def _pronounced(entry: Entry, source: Source, line: int) -> Expression:
    """Nothing tells which phones belong to which word, so several words become one."""
    word = join_words(split_words(entry.say))
    source.pronunciations.setdefault(word, []).extend(Word(each, line) for each in entry.pronunciation.split("|"))
    source.keeps_lexicon.add(word)
    return Word(word, line) if " " in word else Phrase(word, line)


def _expression_of(entry: Entry, source: Source, line: int) -> Expression:
    said: Expression = Phrase(entry.say.strip(), line)
    if is_plain(entry.say):
        said = _pronounced(entry, source, line) if entry.pronunciation else said
    else:
        try:
            # An entry from outside refers to nothing, so that {x} in a name is never a slot.
            if "{" in entry.say or "<" in entry.say:
                raise DocumentError("rules and slots cannot be used here")
            said = parse_template(entry.say, line, {}, is_entry=True)
            if entry.pronunciation:
                source.warnings.append(f"the pronunciation of '{entry.say}' is left out; give each form its own entry")
            return said if entry.value is None else Tagged("value", entry.value, said)
        except DocumentError:
            source.warnings.append(f"'{entry.say}' is not a template, so it is taken as plain words")
            said = Phrase(entry.say.translate(dict.fromkeys(map(ord, "<>|"), " ")), line)
    return Tagged("value", entry.say if entry.value is None else entry.value, said)


def list_of(entries: Entries, source: Source, line: int) -> Expression:
    """Adds the entries' pronunciations to `source`, and a warning for each that is not taken as it stands."""
    items = []
    for entry in entries:
        if not split_words(entry[0]):
            source.warnings.append(f"the entry '{entry[0] or entry[1]}' has no words, and is left out")
        elif isinstance(entry, Entry):
            items.append(_expression_of(entry, source, line))
        else:
            items.append(Tagged("value", entry[1], Phrase(entry[0].strip(), line)))
    if not items:
        raise DocumentError("every entry of the list has no words", line)
    return Choice(items)
