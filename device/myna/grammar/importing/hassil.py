"""Reads Home Assistant's sentences, which are in hassil's format."""

import re
from typing import Any

from myna.base.documents import Node
from myna.base.errors import DocumentError
from myna.grammar.definitions import mapping, number_of, one_or_more, slot_value, text_of
from myna.grammar.importing.draft import Draft
from myna.grammar.templates import is_plain

FRACTION_STEPS = {"halves": 0.5, "tenths": 0.1}
LEFT_OUT = {
    "requires_context": "Myna has no context, so a sentence that several intents share gets the first",
    "excludes_context": "Myna has no context, so a sentence that several intents share gets the first",
    "required_keywords": "its sentences are taken without them too",
    "response": "a kiosk's own program gives the replies",
}


def _range(node: Node) -> dict[str, Any]:
    bounds = mapping(node, "a range")
    if not bounds.keys() >= {"from", "to"}:
        raise DocumentError("a range needs 'from' and 'to'", node.line)
    entry: dict[str, Any] = {"range": [number_of(bounds["from"]), number_of(bounds["to"])]}
    if "fractions" in bounds:
        if bounds.keys() & {"step", "multiplier"} or text_of(bounds["fractions"]) not in FRACTION_STEPS:
            raise DocumentError("fractions must be halves or tenths, with no step or multiplier", node.line)
        return {"type": "decimal", **entry, "step": FRACTION_STEPS[text_of(bounds["fractions"])]}
    names = {"step": "step", "multiplier": "times"}
    return entry | {name: number_of(bounds[key]) for key, name in names.items() if key in bounds}


def _entry(draft: Draft, name: str, node: Node) -> Any:
    if not isinstance(node.value, dict):
        return {"say": text_of(node), "value": text_of(node)} if is_plain(text_of(node)) else text_of(node)
    if "in" not in node.value:
        raise DocumentError("a list's value needs 'in'", node.line)
    if "context" in node.value:
        draft.note(f"left out the contexts of the list {name}")
    out = node.value.get("out")
    return (
        {"say": text_of(node.value["in"]), "value": slot_value(out)} if out and out.value else text_of(node.value["in"])
    )


def _add_definitions(draft: Draft, sections: dict[str, Node], suffix: str = "") -> set[str]:
    """Returns the start of a reference to each, such as <light or {color."""
    rules, lists = (mapping(sections.get(each), each) for each in ("expansion_rules", "lists"))
    names = {f"<{name}" for name in rules} | {f"{{{name}" for name in lists}
    for name, node in rules.items():
        draft.rules[name + suffix] = _renamed(text_of(node), names, suffix)
    for name, node in lists.items():
        kinds = mapping(node, f"the list {name}")
        if "values" in kinds:
            draft.slots[name + suffix] = [_entry(draft, name, each) for each in one_or_more(kinds["values"], name)]
        elif "range" in kinds:
            draft.slots[name + suffix] = _range(kinds["range"])
        else:
            draft.impossible[name + suffix] = (
                f"{{{name}}} is a wildcard, and Myna hears only the words that it is given"
            )
    return names


def _renamed(template: str, names: set[str], suffix: str) -> str:
    """A group of sentences may have rules and lists of its own, whose names get a suffix."""

    def rename(found: re.Match[str]) -> str:
        if not suffix or found[1] not in names:
            return found[0]
        return found[1] + suffix + (f":{found[1][1:]}}}" if found[2] == "}" else found[2])

    return re.sub(r"([<{][^<>{}:]+)([>}:])", rename, template)


def _add_sentences(draft: Draft, intent: str, node: Node) -> None:
    group, entries = mapping(node, "a group of sentences"), draft.intents.setdefault(intent, [])
    suffix = f"_{intent}_{len(entries) + 1}"
    names = _add_definitions(draft, group, suffix)
    sentences = one_or_more(group["sentences"], "sentences") if "sentences" in group else []
    templates = [_renamed(text_of(each), names, suffix) for each in sentences]
    fixed = {}
    for slot, value in mapping(group.get("slots"), "slots").items():
        if isinstance(value.value, str):
            fixed[slot] = slot_value(value)
        else:
            draft.note(f"left out the slot {slot} of {intent}, whose fixed value is not text or a number")
    entries += [{"say": templates, "slots": fixed}] if fixed else templates
    for key in filter(group.__contains__, LEFT_OUT):
        draft.note(f"left out every '{key}': {LEFT_OUT[key]}")


def add_hassil(draft: Draft, sections: dict[str, Node]) -> None:
    draft.language = text_of(sections["language"]) if "language" in sections else draft.language
    _add_definitions(draft, sections)
    if "skip_words" in sections and sections["skip_words"].value:
        draft.skip_words += map(text_of, one_or_more(sections["skip_words"], "skip_words"))
    for intent, node in mapping(sections.get("intents"), "intents").items():
        if not isinstance(node.value, dict) or "data" not in node.value:
            raise DocumentError(f"the intent {intent} has no 'data', as Home Assistant's have", node.line)
        for group in one_or_more(node.value["data"], "data"):
            _add_sentences(draft, intent, group)
