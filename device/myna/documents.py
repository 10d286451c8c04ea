"""Reads the files that people write: text, and YAML in which every scalar is text and knows its line."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import yaml

from myna.errors import DocumentError

MOST_BYTES = 4_000_000
DEEPEST_NESTING = 20

# Wheels of PyYAML include libyaml, which is ten times as fast; a build from source may not.
YamlLoader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@dataclass(eq=False, repr=False, slots=True)
class Node:
    value: "str | list[Node] | dict[str, Node]"
    line: int  # of its key, if it is a list or a mapping inside a mapping
    quoted: bool = False


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
        if len(content) > MOST_BYTES:
            raise DocumentError(f"the file is larger than the limit of {MOST_BYTES // 1_000_000} MB")
        return content.decode("utf-8-sig")
    except OSError as error:
        raise DocumentError(error.strerror or str(error)) from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise DocumentError("this is not UTF-8 text; save the file as UTF-8", line) from error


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
        node = Node(event.value, own_line, quoted=bool(event.style))
    elif isinstance(event, yaml.SequenceStartEvent):
        items = []
        while not isinstance(item := next(events), yaml.SequenceEndEvent):
            items.append(_compose(item, events, anchors, 0, depth + 1))
        node = Node(items, line or own_line)
    else:
        entries: dict[str, Node] = {}
        while not isinstance(item := next(events), yaml.MappingEndEvent):
            key = _compose(item, events, anchors, 0, depth + 1)
            if not isinstance(key.value, str):
                raise DocumentError("a name must be plain text", key.line)
            if key.value in entries:
                raise DocumentError(f"'{key.value}' is given twice, first on line {entries[key.value].line}", key.line)
            entries[key.value] = _compose(next(events), events, anchors, key.line, depth + 1)
        node = Node(entries, line or own_line)
    if event.anchor:
        anchors[event.anchor] = node
    return node


def parse_yaml(text: str) -> Node:
    """Builds on the parser's events, because PyYAML's own loaders forget lines and let a repeated key win."""
    events = yaml.parse(text, YamlLoader)
    documents = []
    try:
        for event in events:
            if isinstance(event, yaml.NodeEvent) and (node := _compose(event, events, {}, 0, 0)).value:
                documents.append(node)
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark if "quoted" in (error.context or "") else error.problem_mark
        advice = "indent with spaces, and put quotes around text that starts with [ or { or holds ': '"
        raise DocumentError(f"not valid YAML: {error.problem} ({advice})", mark.line + 1 if mark else None) from error
    except yaml.YAMLError as error:
        raise DocumentError("holds control characters; save the file as UTF-8 text") from error
    if len(documents) > 1:
        raise DocumentError("a second YAML document starts here; remove the '---' above it", documents[1].line)
    return documents[0] if documents else Node({}, 1)
