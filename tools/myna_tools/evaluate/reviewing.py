"""Compares what a kiosk's customers said, and were refused, with what its grammar takes."""

import json
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from myna.base.errors import MynaError, suggestion
from myna.base.text import join_words, split_words
from myna.grammar import Grammar
from myna.grammar.pronouncing import in_plain_letters

log = logging.getLogger(__name__)

MOST_ROWS = 20


@dataclass(frozen=True)
class Finding:
    file: str
    reason: str  # the daemon's
    text: str
    kind: Literal["new_words", "new_sentence", "in_grammar", "no_words"]
    new_words: list[str]


def read_clips(folder: Path, name: str | None) -> dict[Path, str]:
    """Each clip of one grammar, and the reason for which it was refused."""
    by_grammar: dict[str, dict[Path, str]] = {}
    for path in sorted(folder.glob("refused-*.wav")):
        try:
            notes = json.loads(path.with_suffix(".json").read_bytes())
            by_grammar.setdefault(str(notes["grammar"]), {})[path] = str(notes["reason"])
        except OSError, ValueError, LookupError, TypeError:
            log.warning("%s is left out, since its .json file is missing or damaged", path)
    if not by_grammar:
        raise MynaError(f"{folder} has no refused audio that can be read; the daemon's setting refused_audio keeps it")
    if name is None and len(by_grammar) > 1:
        raise MynaError(f"the clips are of several grammars, so choose one with --name: {', '.join(by_grammar)}")
    if name is not None and name not in by_grammar:
        raise MynaError(f"no clip is of the grammar '{name}'{suggestion(name, by_grammar)}")
    return by_grammar[name or next(iter(by_grammar))]


def examine(path: Path, reason: str, text: str, grammar: Grammar) -> Finding:
    if not (words := split_words(text)) or grammar.parse_all(text):
        return Finding(path.name, reason, text, "in_grammar" if words else "no_words", [])
    known = {in_plain_letters(word) for name in grammar.pronunciations for word in name.split()}  # with filler
    new = [word for word in dict.fromkeys(words) if word[-1].isalpha() and in_plain_letters(word) not in known]
    return Finding(path.name, reason, text, "new_words" if new else "new_sentence", new)


def _ranked(findings: Iterable[Finding], keys: Callable[[Finding], Iterable[str]]) -> list[dict[str, object]]:
    """The commonest first, and among equals those nearest to the grammar, since the others are often passers-by."""
    clips: dict[str, list[Finding]] = {}
    for finding in sorted(findings, key=lambda each: len(each.new_words)):
        for key in keys(finding):
            clips.setdefault(key, []).append(finding)
    ranked = sorted(clips.items(), key=lambda pair: -len(pair[1]))
    return [{"text": key, "clips": len(each), "example": each[0].text, "file": each[0].file} for key, each in ranked]


def report(findings: Sequence[Finding], as_json: bool) -> str:
    def sentences(*kinds: str) -> list[dict[str, object]]:
        return _ranked(findings, lambda each: [join_words(split_words(each.text))] * (each.kind in kinds))

    words, lacking = _ranked(findings, lambda each: each.new_words), sentences("new_words", "new_sentence")
    misheard = sentences("in_grammar")
    if as_json:
        tables = {"words": words, "sentences": lacking, "in_grammar": misheard}
        return json.dumps({**tables, "clips": list(map(asdict, findings))}, ensure_ascii=False)
    reasons = ", ".join(f"{count} {reason}" for reason, count in Counter(f.reason for f in findings).most_common())
    lines = [f"Clips: {len(findings)} ({reasons}). With no words: {sum(f.kind == 'no_words' for f in findings)}."]
    for title, rows, detail in (
        ("Words that the grammar lacks", words, "example"),
        ("Sentences that the grammar lacks", lacking, "file"),
        ("Sentences that the grammar takes; check their sound and their pronunciations", misheard, "file"),
    ):
        lines += ["", title] * bool(rows)
        lines += [f"{row['clips']:5}  {row['text']}  ({row[detail]})" for row in rows[:MOST_ROWS]]
        lines += [f"       and {len(rows) - MOST_ROWS} more, which --json lists"] * (len(rows) > MOST_ROWS)
    return "\n".join(lines)
