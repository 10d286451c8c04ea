"""Accuracy, false accepts, CPU and memory of `myna recognize`, with tuned PocketSphinx on the same files."""

import argparse
import json
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import soxr

from measuring import MYNA, Run, add_noise, print_header, print_row, read_rows, run, write_wavs
from myna.audio import read_audio
from myna.frontend import SAMPLE_RATE_HZ
from myna.grammar import Grammar
from myna.native import Int16s

DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
PEER = Path(__file__).with_name("pocketsphinx_peer.py")

Slots = dict[str, Any]


@dataclass(frozen=True)
class Condition:
    name: str
    grammar: Path
    peer_grammar: Path
    recordings: list[Int16s]
    labels: list[Slots] | None  # None when nothing in the grammar is said, and any result is a false accept


def _word_grammar(folder: Path, words: list[str]) -> Path:
    path = folder / f"{len(words)}.gram"
    path.write_text(f"#JSGF V1.0;\ngrammar words;\npublic <say> = ({' | '.join(words)}) {{word}};\n")
    return path


def _conditions(data: Path, scratch: Path) -> Iterator[Condition]:
    rows = {name: read_rows(data / f"en-{name}/test.tsv") for name in ("coffee", "other-speech", "wake", "commands")}
    audio = {name: [read_audio(row["path"]) for row in rows[name]] for name in rows}
    coffee = data / "en-coffee/coffee.yaml", data / "en-coffee/coffee.gram"
    orders, kitchen = [json.loads(row["slots"]) for row in rows["coffee"]], read_audio(data / "en-coffee/kitchen.flac")
    yield Condition("en-coffee, clean", *coffee, audio["coffee"], orders)
    for snr_db in (6, 12, 18, 24):
        noisy = [add_noise(speech, kitchen, snr_db, seed) for seed, speech in enumerate(audio["coffee"])]
        yield Condition(f"en-coffee, kitchen at {snr_db} dB", *coffee, noisy, orders)

    words = [{"word": row["text"]} for row in rows["commands"]]
    commands, digits = (_word_grammar(scratch, each) for each in (sorted({word["word"] for word in words}), DIGITS))
    narrow = [soxr.resample(soxr.resample(each, 16000, 8000), 8000, 16000) for each in audio["commands"]]
    yield Condition("en-commands, 20 words", commands, commands, audio["commands"], words)
    yield Condition("en-commands, through 8 kHz", commands, commands, narrow, words)
    yield Condition("false accepts: en-other-speech, coffee", *coffee, audio["other-speech"], None)
    yield Condition("false accepts: en-wake, coffee", *coffee, audio["wake"], None)
    yield Condition("false accepts: en-other-speech, digits", digits, digits, audio["other-speech"], None)


def _figures(condition: Condition, files: list[str], done: Run, accepted: list[tuple[str, Slots]]) -> list[object]:
    first = dict(reversed(accepted))
    rates: list[object] = [100 * len(first) / len(files), ""]
    if condition.labels:
        pairs = [(first.get(file, {}), label) for file, label in zip(files, condition.labels, strict=True)]
        understood = sum(label.items() <= slots.items() for slots, label in pairs)
        rates = [100 * understood / len(files), 100 * sum(slots == label for slots, label in pairs) / len(files)]
    seconds = sum(map(len, condition.recordings)) / SAMPLE_RATE_HZ
    return [*rates, f"{1000 * done.cpu_seconds / seconds:.2f}", round(done.peak_mb)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds en-coffee and the other test sets")
    parser.add_argument("--model", default="en")
    parser.add_argument("--no-peer", action="store_true")
    arguments = parser.parse_args()
    print_header("Condition", "Engine", "% of files", "% exact", "CPU ms per s", "Peak MB")
    with tempfile.TemporaryDirectory() as scratch:
        for condition in _conditions(arguments.data, Path(scratch)):
            files = write_wavs(Path(scratch), condition.recordings)
            done = run(MYNA, "recognize", "-g", condition.grammar, "--model", arguments.model, "--json", *files)
            accepted = [(line["file"], line["slots"]) for line in done.lines if line["status"] == "ok"]
            print_row([condition.name, "Myna", *_figures(condition, files, done, accepted)])
            if not arguments.no_peer:
                done, grammar = run(sys.executable, PEER, condition.peer_grammar, *files), Grammar(condition.grammar)
                meanings = [(line["file"], grammar.parse(line["text"])) for line in done.lines]
                accepted = [(file, dict(meaning.slots)) for file, meaning in meanings if meaning]
                print_row(["", "PocketSphinx", *_figures(condition, files, done, accepted)])


if __name__ == "__main__":
    main()
