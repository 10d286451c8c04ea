"""Accuracy of `myna tone` on speakers that it never trained on, each file judged alone."""

import argparse
import random
import re
import tempfile
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import soxr

from measuring import MYNA, add_noise, print_header, print_row, read_rows, run, write_wavs
from myna.audio.files import read_audio
from myna.base.arrays import Int16s
from myna.features.frontend import SAMPLE_RATE_HZ
from myna.features.pitch import pitch

CHILD_HZ = 290
MOST_SPEED = 1.35  # beyond this the formants would be no child's

Row = dict[str, str]
Syllable = dict[str, Any]


def _as_child(samples: Int16s) -> Int16s:
    """Played faster, which raises pitch and formants together, as far towards a child's pitch as is plausible."""
    voiced_hz = (found := pitch(samples).hz)[found > 0]
    speed = np.clip(CHILD_HZ / np.median(voiced_hz), 1.15, MOST_SPEED) if len(voiced_hz) else 1
    return soxr.resample(samples, SAMPLE_RATE_HZ * speed, SAMPLE_RATE_HZ)


def _conditions(data: Path) -> Iterator[tuple[str, list[Row], list[Int16s]]]:
    cafe = read_audio(data / "noise-places/audio/coffee-shop.opus")
    for name in ("cmguo", "gcin", "ntu-digits", "lingualibre", "dspspeech", "aishell3", "aishell1"):
        rows = read_rows(data / f"cmn-{name}/test.tsv")
        rows = [row for row in rows if name != "ntu-digits" or " " not in row["pinyin"]]
        audio = [read_audio(row["path"]) for row in rows]
        yield f"cmn-{name}", rows, audio
        if name == "cmguo":
            yield "cmn-cmguo, cafe at 10 dB", rows, [add_noise(each, cafe, 10, at) for at, each in enumerate(audio)]
        if name in ("cmguo", "lingualibre"):
            yield f"cmn-{name}, as a child", rows, list(map(_as_child, audio))


def _hear(folder: Path, model: str, files: Sequence[str], prompts: Sequence[str]) -> tuple[list[list[Syllable]], float]:
    manifest = folder / "manifest.tsv"
    manifest.write_text(
        "path\tpinyin\n" + "".join(f"{file}\t{say}\n" for file, say in zip(files, prompts, strict=True))
    )
    done = run(MYNA, "tone", "--json", "--model", model, "--manifest", manifest)
    return [line["syllables"] for line in done.lines], done.cpu_seconds


def _toneless(row: Row) -> str:
    return re.sub(r"\d", "", row["pinyin"])


def _pairs(rows: Sequence[Row], heard: Sequence[list[Syllable]]) -> list[tuple[str, Syllable]]:
    """A file with the wrong number of syllables counts as wholly missed."""
    labels = [row["surface_tones"].split() for row in rows]
    matched = (each if len(each) == len(tones) else [] for each, tones in zip(heard, labels, strict=True))
    return [
        (tone, each or {})
        for tones, found in zip(labels, matched, strict=True)
        for tone, each in zip_longest(tones, found)
    ]


def _right(rows: Sequence[Row], heard: Sequence[list[Syllable]]) -> float:
    """A syllable that could not be heard has a hint even without grading, and is wrong."""
    return 100 * float(
        np.mean([str(each.get("tone")) == tone and not each["hint"] for tone, each in _pairs(rows, heard)])
    )


def _share(syllables: Sequence[Syllable], verdict: bool | None) -> float:
    return 100 * float(np.mean([each.get("correct") is verdict for each in syllables]))


def _with_wrong_tone(row: Row, chance: random.Random) -> tuple[str, int]:
    """The prompt with one syllable given a full tone that was neither written nor said, and which syllable that is."""
    syllables = row["pinyin"].split()
    at = chance.randrange(len(syllables))
    others = sorted(set("1234") - {syllables[at][-1], row["surface_tones"].split()[at]})
    return " ".join([*syllables[:at], syllables[at][:-1] + chance.choice(others), *syllables[at + 1 :]]), at


def _grading(folder: Path, model: str, rows: list[Row], files: list[str]) -> list[float]:
    rows, files, chance = rows[:: len(rows) // 500 + 1], files[:: len(rows) // 500 + 1], random.Random(0)
    natives = [each for _, each in _pairs(rows, _hear(folder, model, files, [row["pinyin"] for row in rows])[0])]
    changed = [_with_wrong_tone(row, chance) for row in rows]
    heard, _ = _hear(folder, model, files, [say for say, _ in changed])
    wrong = [found[at] if found else {} for found, (_, at) in zip(heard, changed, strict=True)]
    others, _ = _hear(folder, model, files, [_toneless(row) for row in chance.sample(rows, len(rows))])
    unprompted, _ = _hear(folder, model, files, [""] * len(files))
    refused = 100 * float(np.mean([not each for each in others]))
    return [_share(natives, False), _share(natives, None), _share(wrong, True), refused, _right(rows, unprompted)]


def _learners(folder: Path, model: str, data: Path) -> None:
    rows, ratings = (read_rows(data / "cmn-ompal" / name) for name in ("test.tsv", "ratings.tsv"))
    rated = {row["path"]: row["tone_correct"].split() for row in ratings}
    heard, _ = _hear(folder, model, [row["path"] for row in rows], [row["pinyin"] for row in rows])
    pairs = [pair for row, found in zip(rows, heard, strict=True) for pair in zip_longest(rated[row["path"]], found)]
    print_header("cmn-ompal: the experts said", "Myna: right", "wrong", "not graded")
    for rating, name in (("1", "right"), ("0", "wrong")):
        verdicts = [(each or {}).get("correct") for given, each in pairs if given == rating]
        print_row([name, *(verdicts.count(verdict) for verdict in (True, False, None))])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds cmn-cmguo and the other test sets")
    parser.add_argument("--model", default="cmn")
    arguments = parser.parse_args()
    print_header(
        *(
            "Set",
            "Syllables",
            "% right",
            "Mean confidence",
            "CPU ms per s",
            "% right tones marked wrong",
            "% not graded",
        ),
        *("% wrong tones marked right", "% other prompts refused", "% right, no prompt"),
    )
    with tempfile.TemporaryDirectory() as scratch:
        for name, rows, audio in _conditions(arguments.data):
            files = write_wavs(Path(scratch), audio)
            heard, cpu_seconds = _hear(Path(scratch), arguments.model, files, list(map(_toneless, rows)))
            confidence = 100 * float(np.mean([each["confidence"] for found in heard for each in found]))
            speed = 1000 * cpu_seconds * SAMPLE_RATE_HZ / sum(map(len, audio))
            grading = [""] * 5 if "," in name else _grading(Path(scratch), arguments.model, rows, files)
            print_row([name, len(_pairs(rows, heard)), _right(rows, heard), confidence, speed, *grading])
        _learners(Path(scratch), arguments.model, arguments.data)


if __name__ == "__main__":
    main()
