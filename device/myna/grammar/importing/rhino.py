"""Reads a Picovoice Rhino context, in which [a, b] is a choice and (a, b) an optional one."""

import re
from typing import Any

from myna.base.documents import Node
from myna.grammar.definitions import mapping, one_or_more, text_of
from myna.grammar.importing.draft import Draft

_LETTER = {"type": "letters", "length": 1}
BUILT_IN: dict[str, Any] = {
    "pv.Alphabetic": _LETTER,
    "pv.Alphanumeric": [dict(_LETTER), {"type": "digits", "length": 1}],
    "pv.Percent": [{"say": f"{number} percent", "value": f"{number}%"} for number in range(101)],
    "pv.SingleDigitInteger": {"range": [0, 9]},
    "pv.SingleDigitOrdinal": {"type": "ordinal", "range": [1, 9]},
    "pv.TwoDigitInteger": {"range": [0, 99]},
    "pv.TwoDigitOrdinal": {"type": "ordinal", "range": [1, 99]},
}

_BRACKETS = str.maketrans("[](),", "()[]|")


def _template(draft: Draft, node: Node) -> str:
    def slot(found: re.Match[str]) -> str:
        if (name := found[1]) in BUILT_IN:
            draft.slots[name] = BUILT_IN[name]
            if name.endswith(("Integer", "Ordinal")):
                draft.note(f"{name} gives a number, where Rhino gives text")
        elif name.startswith("pv."):
            draft.impossible[name] = f"Myna has nothing like {name}"
        return f"{{{name}:{found[2] or name}}}"

    # Rhino's words end at every bracket.
    spaced = re.sub(r"(?<=[\w\])])(?=[\[(])|(?<=[\])])(?=[\w$@])", " ", text_of(node))
    template = re.sub(r"\s*,\s*", ",", spaced).translate(_BRACKETS)
    return re.sub(r"\$([\w.]+)(?::(\w+))?", slot, re.sub(r"@(\w+)", r"<\1>", template))


def add_rhino(draft: Draft, context: Node) -> None:
    sections = mapping(context, "context")
    for name, node in mapping(sections.get("slots"), "slots").items():
        draft.slots[name] = [{"say": text_of(each), "value": text_of(each)} for each in one_or_more(node, name)]
    for name, node in mapping(sections.get("macros"), "macros").items():
        draft.rules[name] = [_template(draft, each) for each in one_or_more(node, name)]
    for name, node in mapping(sections.get("expressions"), "expressions").items():
        draft.intents.setdefault(name, []).extend(_template(draft, each) for each in one_or_more(node, name))
