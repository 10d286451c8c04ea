"""Reads a lesson as a teacher writes it, in YAML or as a spreadsheet's table. docs/classroom.md has the format."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from myna.base.documents import Node, parse_yaml
from myna.base.errors import DocumentError, MynaError, PromptError, suggestion
from myna.base.manifests import MOST_TITLE_LINES, Rows, column_key, parse_table
from myna.base.text import HAN
from myna.mandarin.polyphones import Polyphones
from myna.mandarin.prompts import PromptSyllable, with_mark
from myna.tones.classifier import ToneModel

YAML_SUFFIXES = (".yaml", ".yml")
SUFFIXES = (*YAML_SUFFIXES, ".csv", ".tsv")
MOST_BYTES = 200_000
MOST_ITEMS = 500
MOST_SYLLABLES = 20  # what fits across a small screen, and into one breath
LONGEST_TEXT = 200
MOST_MISTAKES_SHOWN = 30
FIELDS = {  # by column_key, which spells 汉字, 中文, 拼音 and 意思 in Latin letters
    **dict.fromkeys(["characters", "character", "hanzi", "chinese", "zhongwen"], "characters"),
    "pinyin": "pinyin",
    **dict.fromkeys(["meaning", "english", "translation", "yisi"], "meaning"),
}
_CHARACTER = re.compile(f"[{HAN}]")


@dataclass(frozen=True)
class Item:
    characters: str
    meaning: str
    prompt: tuple[PromptSyllable, ...]

    @property
    def pinyin(self) -> str:
        return " ".join(with_mark(each.pinyin, each.tones[0]) for each in self.prompt)


@dataclass(frozen=True)
class Lesson:
    name: str  # progress is filed under it
    title: str
    items: list[Item]


def _fields(cells: Mapping[str, str]) -> dict[str, str]:
    """A teacher's own columns are passed over, unless one looks like a slip: then a pinyin would be lost."""
    fields: dict[str, str] = {}
    for name, text in cells.items():
        if field := FIELDS.get(column_key(name)):
            if field in fields:
                raise DocumentError(f"'{name}' gives the {field} a second time")
            fields[field] = " ".join(unicodedata.normalize("NFC", text).split())
    for name in (each for each in cells if column_key(each) not in FIELDS):
        if advice := suggestion(name, {"characters", "pinyin"} - fields.keys()):
            raise DocumentError(f"'{name}' is not known{advice}")
    return fields


def _yaml_cells(node: Node) -> dict[str, str]:
    if isinstance(node.value, str):
        return {"characters" if _CHARACTER.search(node.value) else "pinyin": node.value}
    if isinstance(node.value, dict) and all(isinstance(each.value, str) for each in node.value.values()):
        for name in node.value:
            if column_key(name) not in FIELDS:
                advice = suggestion(name, FIELDS) or "; put quotes around text that holds a comma or a colon"
                raise DocumentError(f"'{name}' is not characters, pinyin or meaning{advice}", node.line)
        return {name.lower(): str(each.value) for name, each in node.value.items()}
    raise DocumentError("an item is text, or like {characters: 好, pinyin: hao3, meaning: good}", node.line)


def _yaml_rows(text: str) -> tuple[str, Rows]:
    root = parse_yaml(text)
    sections = root.value if isinstance(root.value, dict) else {"items": root}
    for name, node in sections.items():
        if name not in ("title", "items"):
            raise DocumentError(f"a lesson has a title and items, not '{name}'", node.line)
    title, items = sections.get("title", Node("", 1)), sections.get("items", Node([], 1))
    if not isinstance(title.value, str) or len(title.value) > LONGEST_TEXT:
        raise DocumentError(f"the title must be text of up to {LONGEST_TEXT} characters", title.line)
    if not isinstance(items.value, list):
        raise DocumentError("write each item on a line that starts with '- '", items.line)
    return title.value, [(node.line, _yaml_cells(node)) for node in items.value]


def _table_rows(text: str, file: str) -> Rows:
    """A title may stand above the header, which is the line that names the most columns."""
    lines = unicodedata.normalize("NFKC", text).lower().split("\n")[:MOST_TITLE_LINES]
    rows = (re.split('["\r\t,;]', line) for line in lines)
    names = max(({cell.strip() for cell in row if column_key(cell) in FIELDS} for row in rows), key=len)
    if not {FIELDS[column_key(name)] for name in names} & {"characters", "pinyin"}:
        raise DocumentError("the first row must name the columns: characters, pinyin or both, and meaning if you like")
    return parse_table(text, file, sorted(names))


def _with_characters(prompt: list[PromptSyllable], characters: str) -> list[PromptSyllable]:
    """They tell the yi that changes its tone from those that do not. An erhua syllable takes two."""
    written = "".join(_CHARACTER.findall(characters))
    erhua = (each.pinyin.endswith("r") and each.pinyin != "er" for each in prompt)
    if not (match := re.fullmatch("".join("(.[儿兒]?)" if each else "(.)" for each in erhua), written)):
        raise PromptError(f"{characters} has {len(written)} characters, but its pinyin has {len(prompt)} syllables")
    return [replace(each, character=character) for each, character in zip(prompt, match.groups(), strict=True)]


def _item(fields: Mapping[str, str], model: ToneModel, polyphones: Polyphones) -> Item:
    characters, pinyin, meaning = (fields.get(name, "") for name in ("characters", "pinyin", "meaning"))
    if max(map(len, (characters, pinyin, meaning))) > LONGEST_TEXT:
        raise PromptError(f"a text is longer than {LONGEST_TEXT} characters")
    if not (characters or pinyin):
        raise PromptError("give the characters or the pinyin")
    if characters and not _CHARACTER.search(characters):
        advice = "; save the file as 'CSV UTF-8', which keeps them" if "?" in characters else ""
        raise PromptError(f"'{characters}' has no Chinese characters{advice}")
    if _CHARACTER.search(pinyin):
        raise PromptError(f"'{pinyin}' is not pinyin; are the columns swapped?")
    prompt = model.dictionary.prompts.read(pinyin or characters)
    if len(prompt) > MOST_SYLLABLES:
        raise PromptError(f"an item has up to {MOST_SYLLABLES} syllables; split this one")
    if not all(each.tones for each in prompt):
        raise PromptError(f"'{pinyin or characters}' has no tones; write marks or digits, with 5 for neutral")
    if not pinyin:
        polyphones.check(characters)
    return Item(characters, meaning, tuple(_with_characters(prompt, characters) if characters else prompt))


def parse_lesson(text: str, name: str, file: str, model: ToneModel) -> Lesson:
    """The suffix of `file` gives the syntax. Raises MynaError, with a line for each mistake."""
    suffix = Path(file).suffix.lower()
    try:
        if suffix not in SUFFIXES:
            raise DocumentError(f"a lesson's file name ends in {', '.join(SUFFIXES)}")
        if len(text.encode()) > MOST_BYTES:
            raise DocumentError(f"the file is larger than the limit of {MOST_BYTES // 1000} kB")
        title, rows = _yaml_rows(text) if suffix in YAML_SUFFIXES else ("", _table_rows(text, file))
        if not 0 < len(rows) <= MOST_ITEMS:
            raise DocumentError(f"a lesson has 1 to {MOST_ITEMS} items, not {len(rows)}")
    except DocumentError as error:
        raise MynaError(error.located_in(file)) from None
    items: dict[tuple[str, str], Item] = {}
    mistakes = []
    polyphones = Polyphones(
        model.dictionary, unicodedata.normalize("NFC", "".join({cell for _, row in rows for cell in row.values()}))
    )
    for line, cells in rows:
        try:
            item = _item(_fields(cells), model, polyphones)
            items.setdefault((item.characters, item.pinyin), item)
        except (PromptError, DocumentError) as error:
            mistakes.append(f"{file}:{line}: {error}")
    if mistakes:
        more = [f"and {len(mistakes) - MOST_MISTAKES_SHOWN} more"] * (len(mistakes) > MOST_MISTAKES_SHOWN)
        raise MynaError("\n".join(mistakes[:MOST_MISTAKES_SHOWN] + more))
    return Lesson(name, title or Path(file).stem, list(items.values()))
