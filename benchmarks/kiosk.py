"""What `myna recognize` gets right, gets wrong but accepts, and refuses, with tuned PocketSphinx beside it."""

import argparse
import re
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from kiosk_conditions import Case, Condition, Slots, conditions
from kiosk_development import development_conditions
from measuring import MYNA, Run, print_header, print_row, run, write_wavs
from myna.features.frontend import SAMPLE_RATE_HZ
from myna.grammar import Grammar

PEER = Path(__file__).with_name("pocketsphinx_peer.py")
CONFIDENCE_EDGES = [0.6, 0.7, 0.8, 0.9, 0.95, 1.001]

type Line = dict[str, Any]


def _matches(line: Line, said: Slots) -> bool:
    return bool(said.items() <= line["slots"].items())


def _accepted(lines: Iterable[Line], first_only: bool) -> list[Line]:
    kept: list[Line] = []
    for line in lines:
        if not first_only and (line["status"] == "amended" or line.get("reason") == "withdrawn"):
            kept.pop()
        kept += [line] * (line["status"] in ("ok", "amended"))
    return kept[:1] if first_only else kept


@dataclass
class Tally:
    files: Counter[str] = field(default_factory=Counter)
    judged: list[tuple[float, bool]] = field(default_factory=list)
    cpu_seconds: float = 0
    audio_seconds: float = 0
    peak_mb: float = 0

    def add(self, condition: Condition, cases: Sequence[Case], files: Sequence[str], done: Run) -> None:
        by_file = defaultdict(list)
        for line in done.lines:
            by_file[line["file"]].append(line)
        for file, (samples, said) in zip(files, cases, strict=True):
            accepted = _accepted(by_file[file], condition.first_only)
            fitting = [any(_matches(line, each) for each in said) for line in accepted]
            outcome = "wrong" if not all(fitting) else "right" if said and len(accepted) == len(said) else "refused"
            self.files.update([outcome, "all"])
            self.files["exact"] += outcome == "right" and [line["slots"] for line in accepted] == said
            self.files["amended"] += any(line["status"] == "amended" for line in by_file[file])
            self.files["asked"] += not accepted and any(line.get("question") for line in by_file[file])
            self.files["silent"] += all(line["status"] == "no_speech" for line in by_file[file])
            self.judged += [(line.get("confidence", 1), fits) for line, fits in zip(accepted, fitting, strict=True)]
            self.audio_seconds += len(samples) / SAMPLE_RATE_HZ
        self.cpu_seconds += done.cpu_seconds
        self.peak_mb = max(self.peak_mb, done.peak_mb)

    def figures(self) -> list[object]:
        names = "right", "wrong", "refused", "exact", "amended", "asked", "silent"
        shares = [100 * self.files[name] / self.files["all"] for name in names]
        return [self.files["all"], *shares, f"{1000 * self.cpu_seconds / self.audio_seconds:.2f}", round(self.peak_mb)]


def _run_peer(condition: Condition, files: Sequence[str], options: Sequence[str]) -> Run:
    done, grammar = run(sys.executable, PEER, *options, condition.peer_grammar, *files), Grammar(condition.grammar)
    for line in done.lines:
        meaning = grammar.interpret(line["text"].split())
        line |= {"status": "ok", "slots": meaning.slots} if meaning else {"status": "rejected"}
    return done


def _print_calibration(judged: list[tuple[float, bool]]) -> None:
    print_header("Confidence", "Results", "Mean confidence, %", "% right")
    for low, high in pairwise(CONFIDENCE_EDGES):
        if inside := [pair for pair in judged if low <= pair[0] < high]:
            print_row([f"{low} to {min(high, 1)}", len(inside), *(100 * np.mean(inside, axis=0)).tolist()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds en-coffee and the other test sets")
    parser.add_argument("--development", type=Path, metavar="CORPORA", help="use the development sets there instead")
    parser.add_argument("--model", default="en")
    parser.add_argument("--command", default=MYNA, help="another installation's myna")
    parser.add_argument("--only", default="", metavar="PATTERN", help="of the conditions' names")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth recording")
    parser.add_argument("--peer", default="$^", metavar="PATTERN", help="the conditions to run PocketSphinx in too")
    parser.add_argument("--phone-loop", metavar="CHANCE", help="give PocketSphinx a loop of phones to refuse with")
    arguments, tallies = parser.parse_args(), defaultdict[tuple[str, str], Tally](Tally)
    with tempfile.TemporaryDirectory() as name:
        data, scratch = arguments.data, Path(name)
        chosen = (
            development_conditions(data, arguments.development, scratch)
            if arguments.development
            else conditions(data, scratch)
        )
        for condition in chosen:
            if not re.search(arguments.only, condition.name) or not (cases := condition.cases()[:: arguments.every]):
                continue
            files = write_wavs(scratch, (samples for samples, _ in cases))
            done = run(
                arguments.command, "recognize", "-g", condition.grammar, "--model", arguments.model, "--json", *files
            )
            tallies[condition.name, "Myna"].add(condition, cases, files, done)
            if condition.peer_grammar and re.search(arguments.peer, condition.name):
                options = ["--phone-loop", arguments.phone_loop] if arguments.phone_loop else []
                tallies[condition.name, "PocketSphinx"].add(
                    condition, cases, files, _run_peer(condition, files, options)
                )
    outcomes = "right", "wrong but accepted", "refused", "exact", "amended", "with a question", "no speech"
    print_header("Condition", "Engine", "Files", *(f"% {each}" for each in outcomes), "CPU ms per s", "Peak MB")
    for names, tally in tallies.items():
        print_row([*names, *tally.figures()])
    _print_calibration([pair for (_, engine), each in tallies.items() if engine == "Myna" for pair in each.judged])


if __name__ == "__main__":
    main()
