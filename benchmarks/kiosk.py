"""Accuracy, false accepts, calibration, CPU and memory of `myna recognize`, with tuned PocketSphinx beside it."""

import argparse
import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from kiosk_conditions import Condition, Slots, conditions
from measuring import MYNA, Run, print_header, print_row, run, write_wavs
from myna.features.frontend import SAMPLE_RATE_HZ
from myna.grammar import Grammar

PEER = Path(__file__).with_name("pocketsphinx_peer.py")
CONFIDENCE_EDGES = [0, 0.5, 0.7, 0.85, 0.95, 1.001]

Results = dict[str, dict[str, Any]]  # each file's first ok one


def _is_right(result: dict[str, Any] | None, label: Slots | None) -> bool:
    return bool(result and label and label.items() <= result["slots"].items())


def _figures(condition: Condition, files: list[str], done: Run, first: Results) -> list[object]:
    swapped = [each for each in first.values() if condition.lacking not in each.get("doubtful", ())]
    rates: list[object] = [100 * len(swapped) / len(files), "", ""]
    if condition.labels:
        pairs = [(first.get(file), label) for file, label in zip(files, condition.labels, strict=True)]
        exact = [result for result, label in pairs if result and result["slots"] == label]
        counts = sum(_is_right(*pair) for pair in pairs), len(exact), sum(bool(each.get("doubtful")) for each in exact)
        rates = [100 * count / len(files) for count in counts]
    seconds = sum(map(len, condition.recordings)) / SAMPLE_RATE_HZ
    return [*rates, f"{1000 * done.cpu_seconds / seconds:.2f}", round(done.peak_mb)]


def _print_calibration(judged: list[tuple[float, bool]]) -> None:
    print_header("Confidence", "Results", "Mean confidence, %", "% right")
    for low, high in pairwise(CONFIDENCE_EDGES):
        if inside := [pair for pair in judged if low <= pair[0] < high]:
            print_row([f"{low} to {min(high, 1)}", len(inside), *(100 * np.mean(inside, axis=0)).tolist()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds en-coffee and the other test sets")
    parser.add_argument("--model", default="en")
    parser.add_argument("--peer", default="", metavar="TEXT", help="run it only where the condition's name has this")
    arguments, judged = parser.parse_args(), []
    print_header("Condition", "Engine", "% of files", "% exact", "% exact but doubted", "CPU ms per s", "Peak MB")
    with tempfile.TemporaryDirectory() as scratch:
        for condition in conditions(arguments.data, Path(scratch)):
            files = write_wavs(Path(scratch), condition.recordings)
            done = run(MYNA, "recognize", "-g", condition.grammar, "--model", arguments.model, "--json", *files)
            first = {line["file"]: line for line in reversed(done.lines) if line["status"] == "ok"}
            print_row([condition.name, "Myna", *_figures(condition, files, done, first)])
            labels = dict(zip(files, condition.labels or [], strict=False))
            judged += [(each["confidence"], _is_right(each, labels.get(file))) for file, each in first.items()]
            if condition.peer_grammar and arguments.peer in condition.name:
                done, grammar = run(sys.executable, PEER, condition.peer_grammar, *files), Grammar(condition.grammar)
                meanings = [(line["file"], grammar.parse(line["text"])) for line in reversed(done.lines)]
                first = {file: {"slots": meaning.slots} for file, meaning in meanings if meaning}
                print_row(["", "PocketSphinx", *_figures(condition, files, done, first)])
    _print_calibration(judged)


if __name__ == "__main__":
    main()
