"""A grammar that is being put together from another program's files."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from myna.base.errors import DocumentError, GrammarError
from myna.grammar.templates import parse_template

_REFERENCE = re.compile(r"<([^<>]+)>|\{([^{}:]+)[^{}]*\}")


def _templates(entry: Any) -> Iterator[str]:
    if isinstance(entry, str):
        yield entry
    elif isinstance(entry, list):
        for each in entry:
            yield from _templates(each)
    elif "say" in entry:
        yield from _templates(entry["say"])


class Draft:
    """Holds each section as it will be written."""

    def __init__(self) -> None:
        self.language = ""
        self.intents: dict[str, list[Any]] = {}
        self.rules: dict[str, Any] = {}
        self.slots: dict[str, Any] = {}
        self.skip_words: list[str] = []
        self.impossible: dict[str, str] = {}  # lists that Myna cannot have, and why
        self.notes: dict[str, None] = {}
        self._rule_faults: dict[str, str] = {}

    def note(self, text: str) -> None:
        self.notes[text] = None

    def add_list(self, name: str, entries: Any) -> str:
        """Returns its name, which has a number if another list had it."""
        free = next(
            each
            for each in (f"{name}_{number}" if number > 1 else name for number in range(1, len(self.slots) + 2))
            if self.slots.get(each, entries) == entries
        )
        self.slots[free] = entries
        return free

    def _rule_fault(self, name: str) -> str:
        if name not in self.rules:
            return f"<{name}> is not defined in these files"
        if name not in self._rule_faults:
            self._rule_faults[name] = ""  # for a rule that holds itself
            self._rule_faults[name] = next(filter(None, map(self._fault, _templates(self.rules[name]))), "")
        return self._rule_faults[name]

    def _fault(self, template: str) -> str:
        """Why it cannot be used, if it cannot."""
        try:
            parse_template(template, 0)
        except DocumentError as error:
            return str(error).partition(' in "')[0]
        for rule, source in _REFERENCE.findall(template):
            if fault := self._rule_fault(rule.strip()) if rule else self.impossible.get(source.strip(), ""):
                return fault
            if source and ".." not in source and source.strip() not in self.slots:
                self.slots[source.strip()] = [f"example {source.replace('_', ' ').strip()}"]
                self.note(f"the list {source} is not in these files, so it has one example: fill it in")
        return ""

    def _usable(self, intent: str, entry: Any) -> Any:
        if isinstance(entry, dict):
            kept = [each for each in entry["say"] if self._usable(intent, each)]
            return kept and entry | {"say": kept}
        if fault := self._fault(entry):
            self.note(f'left out of {intent}: "{entry}", because {fault}')
        return None if fault else entry

    def finish(self) -> str:
        try:
            intents = {
                name: kept
                for name, entries in self.intents.items()
                if (kept := [usable for each in entries if (usable := self._usable(name, each))])
            }
        except RecursionError:
            raise GrammarError("the rules are nested too deeply") from None
        if not intents:
            raise GrammarError("\n".join([*self.notes, "there is no sentence to import"]))
        rules = {name: rule for name, rule in self.rules.items() if self._rule_faults.get(name) == ""}
        sections = {"language": self.language, "intents": intents, "rules": rules, "slots": self.slots}
        written = {name: each for name, each in (sections | {"skip_words": self.skip_words}).items() if each}
        return yaml.safe_dump(written, allow_unicode=True, sort_keys=False, width=120)
