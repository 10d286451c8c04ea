"""Reads the files that people write: text, and YAML in which every scalar is text and knows its line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import yaml

from myna.base.errors import DocumentError

MOST_BYTES = 4_000_000
MOST_VALUES = 200_000
DEEPEST_NESTING = 20
CLEAR_LEAD = 0.05  # in the share of a reading that charset-normalizer finds garbled

# Among all the encodings that the detector knows, it takes short Chinese text for Korean and French for Czech.
_WIDE_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_NARROW_ENCODINGS = ["gb2312", "gb18030", "cp950", "cp1252", "utf_16"]
_WIDE_COLON = re.compile(r"^( *[A-Za-z_][\w-]*)\uff1a ?", re.MULTILINE | re.ASCII)
_OTHER_SEPARATOR = re.compile(r"[^(\uff08]*?([;\uff1b\uff0c\u3001])")

# Wheels of PyYAML include libyaml, which is ten times as fast; a build from source may not.
YamlLoader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@dataclass(eq=False, repr=False, slots=True)
class Node:
    value: str | list[Node] | dict[str, Node]
    line: int  # of its key, if it is a list or a mapping inside a mapping
    quoted: bool = False
    characters: int = 0  # with every alias written out


def _is_damaged_utf8(content: bytes) -> bool:
    """Most of what lies beyond ASCII is sound, which in another encoding it seldom is."""
    sound = len(content.decode(errors="ignore").encode())
    return sound - len(content.decode("ascii", errors="ignore")) > 1.5 * (len(content) - sound)


def _likely_readings(content: bytes) -> list[str]:
    from charset_normalizer import from_bytes

    if b"\0" in content:
        return [str(each) for each in from_bytes(content, cp_isolation=_WIDE_ENCODINGS)][:1]
    readings = [] if _is_damaged_utf8(content) else list(from_bytes(content, cp_isolation=_NARROW_ENCODINGS))
    # A few words are too little for the detector to tell Chinese encodings apart, so everyday simplified ones win.
    simplified = [each for each in readings if "gb2312" in each.could_be_from_charset]
    return [str(each) for each in simplified or readings if simplified or each.chaos < readings[0].chaos + CLEAR_LEAD]


def decode_text(content: bytes) -> str:
    """UTF-8, or what Windows saves in its place. Raises DocumentError rather than choose between two readings."""
    line = None
    if b"\0" not in content:  # ASCII in UTF-16 is also valid UTF-8
        try:
            return content.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
    if len(readings := _likely_readings(content)) != 1:
        raise DocumentError("this is not UTF-8 text, and its encoding is unclear; save the file as UTF-8", line)
    return readings[0]


def read_text(path: Path, most_bytes: int = MOST_BYTES) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(most_bytes + 1)
    except OSError as error:
        raise DocumentError(error.strerror or str(error)) from error
    if len(content) > most_bytes:
        raise DocumentError(f"the file is larger than the limit of {most_bytes // 1_000_000} MB")
    return decode_text(content)


def _limited(events: Iterator[yaml.Event]) -> Iterator[yaml.Event]:
    values = 0
    for event in events:
        values += isinstance(event, yaml.NodeEvent)
        if values > MOST_VALUES:
            raise DocumentError(f"the file has more than the limit of {MOST_VALUES:,} names and values")
        yield event


def _check_separators(item: Node) -> None:
    """In [yes; no] YAML sees one item."""
    if isinstance(item.value, str) and not item.quoted and (found := _OTHER_SEPARATOR.match(item.value)):
        cure = "put a plain comma between items, or quotes around one that holds it"
        raise DocumentError(f"'{found[1]}' does not separate the items of a list; {cure}", item.line)


def _compose(event: yaml.Event, events: Iterator[yaml.Event], anchors: dict[str, Node], line: int, depth: int) -> Node:
    own_line = event.start_mark.line + 1 if event.start_mark else line
    if depth > DEEPEST_NESTING:
        raise DocumentError(f"nested more than {DEEPEST_NESTING} deep", own_line)
    assert isinstance(event, yaml.NodeEvent)
    if isinstance(event, yaml.AliasEvent):
        if event.anchor not in anchors:
            raise DocumentError(f"*{event.anchor} refers to no earlier &{event.anchor}", own_line)
        return anchors[event.anchor]
    if isinstance(event, yaml.ScalarEvent):
        node = Node(event.value, own_line, bool(event.style), len(event.value))
    elif isinstance(event, yaml.SequenceStartEvent):
        items = []
        while not isinstance(item := next(events), yaml.SequenceEndEvent):
            items.append(_compose(item, events, anchors, 0, depth + 1))
            if event.flow_style:
                _check_separators(items[-1])
        node = Node(items, line or own_line, characters=sum(each.characters + 1 for each in items))
    else:
        entries: dict[str, Node] = {}
        while not isinstance(item := next(events), yaml.MappingEndEvent):
            key = _compose(item, events, anchors, 0, depth + 1)
            if not isinstance(key.value, str):
                raise DocumentError("a name must be plain text", key.line)
            if key.value in entries:
                raise DocumentError(f"'{key.value}' is given twice, first on line {entries[key.value].line}", key.line)
            entries[key.value] = _compose(next(events), events, anchors, key.line, depth + 1)
        characters = sum(len(key) + each.characters for key, each in entries.items())
        node = Node(entries, line or own_line, characters=characters)
    if node.characters > MOST_BYTES:
        raise DocumentError(f"with its aliases written out, this is over {MOST_BYTES // 1_000_000} MB", node.line)
    if event.anchor:
        anchors[event.anchor] = node
    return node


def parse_yaml(text: str) -> Node:
    """Builds on the parser's events, because PyYAML's own loaders forget lines and let a repeated key win."""
    # Text pasted from a web page, or typed on a Chinese keyboard, has spaces and colons that only look like YAML's.
    plain = _WIDE_COLON.sub(r"\1: ", text.replace("\u00a0", " ").replace("\u3000", " "))
    events = _limited(yaml.parse(plain, YamlLoader))
    documents = []
    try:
        for event in events:
            if isinstance(event, yaml.NodeEvent) and (node := _compose(event, events, {}, 0, 0)).value:
                documents.append(node)
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark if "quoted" in (error.context or "") else error.problem_mark
        advice = "indent with spaces, and put quotes around text that starts with [ or { or holds ': '"
        raise DocumentError(f"not valid YAML: {error.problem} ({advice})", mark.line + 1 if mark else None) from error
    except (yaml.YAMLError, UnicodeError) as error:
        raise DocumentError("holds control characters; save the file as UTF-8 text") from error
    if len(documents) > 1:
        raise DocumentError("a second YAML document starts here; remove the '---' above it", documents[1].line)
    return documents[0] if documents else Node({}, 1)
