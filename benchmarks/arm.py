"""Instructions for each second of audio on an emulated Cortex-A53: python benchmarks/arm.py DATA FOLDER

FOLDER is an installation made by scripts/emulate-arm. This file then runs itself there, between marks.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import numpy as np

from measuring import print_header, print_row, read_rows, write_wavs
from myna import Grammar, Recognizer
from myna.audio.capture_process import BLOCK_SECONDS
from myna.audio.files import FILE_CHUNK_SECONDS, read_audio
from myna.base.arrays import Int16s
from myna.decoder.decoder import Decoder
from myna.decoder.stream import UtteranceStream
from myna.features.frontend import SAMPLE_RATE_HZ, Filterbank
from myna.model.scorer import Scorer
from myna.recognition.judgement import Judge
from myna.recognition.passes import Passes

MARK = 0x4D594E41
RECORDINGS = 6
PACES = {"files": FILE_CHUNK_SECONDS, "live": BLOCK_SECONDS, "160 ms at a time": 0.16}
STAGES = ("Filterbank", "Network", "Search", "All of recognition")


@contextmanager
def counted() -> Iterator[None]:
    os.isatty(MARK)
    yield
    os.isatty(MARK)


def count_stages(recognizer: Recognizer, streams: list[list[Int16s]]) -> list[object]:
    """Each stage alone on the output of the one before, and then the whole."""
    grammar = recognizer.grammar
    filterbank, scorer = Filterbank(), Scorer(grammar.model)
    decoder = Decoder(grammar.model, grammar.word_graph, grammar.pronunciations)
    frames, scores = [], []
    with counted():
        for chunks in streams:
            filterbank.reset()
            frames.append(list(map(filterbank.push, chunks)))
    with counted():
        for blocks in frames:
            scorer.reset()
            scores.append([*chain.from_iterable(map(scorer.push, blocks)), *scorer.finish()])
    with counted():
        for scored in scores:
            decoder.reset()
            for block in scored:
                list(decoder.push(*block))
    with counted():
        return [getattr(event, "slots", None) for chunks in streams for event in recognizer.stream(chunks)]


def count_second_pass(grammar: Grammar, recordings: list[Int16s]) -> None:
    """Of every order, whether or not the first pass is sure."""
    stream = UtteranceStream(grammar.model, Judge(grammar).streaming_decoder())
    passes = Passes(grammar.model, grammar.word_graph, grammar.pronunciations)
    firsts = [
        first
        for samples in recordings
        for each in (*stream.feed(samples), *stream.finish())
        if (first := passes.first(each))
    ]
    passes.second(firsts[0])  # loads the encoder
    with counted():
        for first in firsts:
            passes.second(first)


def emulated(grammar: str, *files: str) -> None:
    recognizer, recordings = Recognizer(Grammar(grammar)), list(map(read_audio, files))
    count_second_pass(recognizer.grammar, recordings)
    for seconds in PACES.values():
        step = round(seconds * SAMPLE_RATE_HZ)
        print(
            json.dumps(count_stages(recognizer, [np.split(each, range(step, len(each), step)) for each in recordings]))
        )


def main(data: Path, installation: Path, scratch: Path) -> None:
    source, plugin = Path(__file__).with_name("instruction_counter.c"), scratch / "counter.so"
    subprocess.run(["gcc", "-O2", "-shared", "-fPIC", f"-DMARK={MARK}", source, "-o", plugin], check=True)
    grammar = data / "en-coffee/coffee.yaml"
    orders = [read_audio(row["path"]) for row in read_rows(data / "en-coffee/test.tsv")[:RECORDINGS]]
    files, seconds = write_wavs(scratch, orders), sum(map(len, orders)) / SAMPLE_RATE_HZ
    recognizer = Recognizer(grammar)
    expected = [result.slots for samples in orders for result in recognizer.recognize(samples)]
    print_header("Millions of instructions per s", *STAGES, "Same slots as here")
    command = [str(installation / "bin/python"), __file__, "--emulated", str(grammar), *files]
    environment = os.environ | {"QEMU_PLUGIN": str(plugin), "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    marks = [int(line.split()[1]) for line in done.stderr.splitlines() if line.startswith("instructions ")]
    second_pass, *stages = np.diff(marks)[::2]
    millions = np.reshape(stages, (len(PACES), len(STAGES))) / seconds / 1e6
    for pace, row, line in zip(PACES, millions.tolist(), done.stdout.splitlines(), strict=True):
        print_row([pace, *row, json.loads(line) == expected])
    print(f"\nThe second pass takes {second_pass / len(orders) / 1e6:.0f} million instructions for each order.")


if __name__ == "__main__":
    if sys.argv[1] == "--emulated":
        emulated(*sys.argv[2:])
    else:
        with tempfile.TemporaryDirectory() as temporary:
            main(Path(sys.argv[1]), Path(sys.argv[2]), Path(temporary))
