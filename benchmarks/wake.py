"""Misses and false wakes of a typed wake phrase, through the daemon's engine."""

import argparse
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from measuring import print_header, print_row, read_rows
from myna.audio.files import read_audio
from myna.base.arrays import Int16s
from myna.base.events import Event
from myna.features.frontend import SAMPLE_RATE_HZ
from myna.live.config import Config
from myna.live.engine import Engine
from myna.live.events import Listening
from myna.live.tasks import Tasks


def count_wakes(phrase: str, recordings: Iterable[Int16s], afresh: bool) -> list[int]:
    """For each recording. Each listen is ended at once, so that no audio escapes the spotter."""
    events: list[Event] = []
    engine = Engine(Tasks.build(Config(mode="wake", wake_phrase=phrase)), lambda event, _: events.append(event))
    counts = []
    for samples in recordings:
        events.clear()
        for start in range(0, len(samples), SAMPLE_RATE_HZ):
            engine.hear(samples[start : start + SAMPLE_RATE_HZ])
            if engine.listening:
                engine.stop()
        counts.append(sum(isinstance(event, Listening) for event in events))
        if afresh:
            engine.interrupt("")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds en-wake")
    parser.add_argument("other_speech", type=Path, help="a LibriSpeech folder that training did not use")
    arguments = parser.parse_args()
    rows = read_rows(arguments.data / "en-wake/test.tsv")
    others = [read_audio(path) for path in sorted(arguments.other_speech.rglob("[!.]*.flac"))]
    hours = sum(map(len, others)) / SAMPLE_RATE_HZ / 3600
    print_header("Phrase", "% missed", f"False wakes in {hours:.1f} hours")
    for phrase in sorted({row["text"] for row in rows}):
        takes = (np.pad(read_audio(row["path"]), (0, SAMPLE_RATE_HZ)) for row in rows if row["text"] == phrase)
        missed = 100 * float(np.mean(np.array(count_wakes(phrase, takes, afresh=True)) == 0))
        print_row([phrase, missed, sum(count_wakes(phrase, others, afresh=False))])


if __name__ == "__main__":
    main()
