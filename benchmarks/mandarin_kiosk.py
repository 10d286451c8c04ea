"""Accuracy of `myna recognize` with grammars in characters, on speakers that it never trained on."""

import argparse
import json
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from measuring import MYNA, print_header, print_row, read_rows, run
from myna_tools.lang.pinyin import readings

DIGITS = "零一二三四五六七八九"
SAME_DIGITS = str.maketrans("幺两", "一二")
SYLLABLES_IN_A_GRAMMAR = 30

Row = dict[str, str]
Line = dict[str, Any]


@dataclass(frozen=True)
class Task:
    name: str
    rows: list[Row]  # each with the text that is right
    sentences: list[str]
    same: dict[int, int] = field(default_factory=dict)  # characters that mean the same as others

    def right(self, lines: Sequence[Line]) -> NDArray[np.bool_]:
        return np.array([line.get("text", "").translate(self.same) for line in lines]) == [
            row["text"] for row in self.rows
        ]


def _word_list(name: str, rows: list[Row], others: Sequence[str] = ()) -> Task:
    return Task(name, rows, sorted({*(row["text"] for row in rows), *others}))


def _toneless(pinyin: str) -> str:
    return re.sub(r"\d", "", pinyin)


def _tone_rivals() -> dict[str, dict[str, str]]:
    """For each toneless word, one entry of the dictionary for each way to put full tones on it."""
    rivals: dict[str, dict[str, str]] = defaultdict(dict)
    for word, ways in readings().items():
        pinyin = " ".join(ways[0])
        # Sandhi makes some pairs sound the same.
        if len(ways) == 1 and not re.search(r"5|3 \w+3", pinyin) and not set(word) & set("+一不"):
            rivals[_toneless(pinyin)].setdefault(pinyin, word)
    return rivals


def _minimal_pairs(name: str, rows: list[Row], rivals: dict[str, dict[str, str]]) -> Task:
    """The grammar has every word that differs only in tone from one that is said."""
    groups = ((row, rivals[_toneless(row["pinyin"])]) for row in rows)
    pairs = [(row, group) for row, group in groups if row["pinyin"] in group and len(group) > 1]
    others = [word for _, group in pairs for word in group.values()]
    return _word_list(name, [row | {"text": group[row["pinyin"]]} for row, group in pairs], others)


def _tasks(data: Path) -> Iterator[Task]:
    words, digits, spoken, *syllables = (
        read_rows(data / f"cmn-{name}/test.tsv") for name in ("dspspeech", "ntu-digits", "lingualibre", "cmguo", "gcin")
    )
    yield _word_list("cmn-dspspeech: twelve words", words)
    yield _word_list("cmn-dspspeech: 北京 or 背景", [row for row in words if _toneless(row["pinyin"]) == "bei jing"])
    yield Task(
        "cmn-ntu-digits: one digit", [row for row in digits if len(row["text"]) == 1], ["{0..9:digit}"], SAME_DIGITS
    )
    strings = [row for row in digits if len(row["text"]) > 1]
    yield Task("cmn-ntu-digits: 2 to 7 digits", strings, ["{0..9:digit}" * count for count in range(2, 8)], SAME_DIGITS)
    rivals = _tone_rivals()
    yield _minimal_pairs("cmn-lingualibre: tone pairs", [row for row in spoken if len(row["text"]) == 2], rivals)
    for name, rows in zip(("cmguo", "gcin"), syllables, strict=True):
        sounds = sorted({_toneless(row["pinyin"]) for row in rows})
        chosen = [row for row in rows if _toneless(row["pinyin"]) in sounds[:: len(sounds) // SYLLABLES_IN_A_GRAMMAR]]
        yield _minimal_pairs(f"cmn-{name}: syllables in every tone", chosen, rivals)


def _recognise(task: Task, grammar: Path, model: str, with_tones: bool) -> tuple[list[Line], float]:
    """The first result of each file that is understood, or else its first. Also gives the CPU seconds."""
    source: dict[str, Any] = {"language": "cmn", "intents": {"say": task.sentences}}
    if not with_tones:  # toneless pinyin takes the place of the dictionary
        source["pronunciations"] = _without_tones(task)
    grammar.write_text(json.dumps(source, ensure_ascii=False), encoding="utf-8")
    done = run(MYNA, "recognize", "--json", "--model", model, "-g", grammar, *(row["path"] for row in task.rows))
    firsts = {line["file"]: line for line in sorted(done.lines, key=lambda line: line["status"] != "ok")[::-1]}
    return [firsts[row["path"]] for row in task.rows], done.cpu_seconds


def _without_tones(task: Task) -> dict[str, list[str]]:
    known = readings()
    entries = {each for each in chain(task.sentences, *task.sentences, DIGITS, "幺两") if each in known}
    return {each: [_toneless(" ".join(way)) for way in known[each]] for each in entries}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds cmn-dspspeech and the other test sets")
    parser.add_argument("--model", default="cmn")
    arguments = parser.parse_args()
    print_header("Task", "Files", "% understood", "% wrong", "% best guess right", "without tone", "CPU ms per s")
    with tempfile.TemporaryDirectory() as scratch:
        for task in _tasks(arguments.data):
            (lines, cpu_seconds), (toneless, _) = (
                _recognise(task, Path(scratch, "grammar.yaml"), arguments.model, tones) for tones in (True, False)
            )
            right, accepted = task.right(lines), np.array([line["status"] == "ok" for line in lines])
            shares = (right & accepted, ~right & accepted, right, task.right(toneless))
            speed = 1000 * cpu_seconds / sum(float(row["seconds"]) for row in task.rows)
            print_row([task.name, len(lines), *(100 * float(each.mean()) for each in shares), speed])


if __name__ == "__main__":
    main()
