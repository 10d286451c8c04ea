"""The CPU cost of long lists, groups and dates, beside the coffee grammar: python benchmarks/names.py DATA"""

import random
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from measuring import MYNA, print_header, print_row, read_rows, run, write_wavs
from myna import Recognizer
from myna.audio.files import read_audio
from myna.base.arrays import Int16s
from myna.features.frontend import SAMPLE_RATE_HZ
from myna.model.folder import LEXICON
from myna.model.loading import shipped_models

NAMES = 10_000
GIVEN_NAMES = 2_000
MENU_ITEMS = 300
RECORDINGS = 40
REPEATS = 5
MENU = Path(__file__).parents[1] / "examples/menu/menu.yaml"


def invented_names(count: int) -> list[str]:
    """Given names come from the lexicon. So does every other surname; the rest are spliced from two of its words."""
    with zipfile.ZipFile(shipped_models()["en"] / LEXICON) as archive:
        lines = (line for name in archive.namelist() for line in archive.read(name).decode().split("\n"))
        words = sorted(word for line in lines if (word := line.split("\t")[0]).isalpha() and 4 <= len(word) <= 9)
    chance = random.Random(0)
    given = chance.sample(words, GIVEN_NAMES)
    spliced = (chance.choice(words)[:4] + chance.choice(words)[-4:] for _ in range(count // 2))
    return [f"{chance.choice(given)} {last}".title() for last in [*spliced, *chance.sample(words, count - count // 2)]]


def grammars(coffee: str) -> dict[str, str]:
    slot = "slots:\n  name:\n" + "".join(f"    - {name}\n" for name in invented_names(NAMES))
    items = ", ".join(f'"{name}[s]"' for name in invented_names(MENU_ITEMS))
    menu = MENU.read_text(encoding="utf-8").replace("{file: menu.csv}", f"[{items}]")
    return {
        "coffee": coffee,
        "a date": 'intents: {born: "{born}"}\nslots: {born: {type: date}}',
        "the example menu, with 300 items": menu,
        "coffee, then `[for {name}]`": coffee.replace('<extras>]"', '<extras>] [for {name}]"').replace(
            "slots:\n", slot
        ),
        "`[call] {name} [please]`": f'intents:\n  call: "[call] {{name}} [please]"\n{slot}',
    }


def least_cpu_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(REPEATS):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def decode(recognizer: Recognizer, recordings: list[Int16s]) -> None:
    for samples in recordings:
        recognizer.recognize(samples)


def main(data: Path, folder: Path) -> None:
    orders = [read_audio(row["path"]) for row in read_rows(data / "en-coffee/test.tsv")[:RECORDINGS]]
    seconds = sum(map(len, orders)) / SAMPLE_RATE_HZ
    print_header("Grammar", "Words", "Guessed", "Compile ms", "Decode µs per s", "Launch to result ms", "Peak MB")
    for title, text in grammars((data / "en-coffee/coffee.yaml").read_text(encoding="utf-8")).items():
        (path := folder / "grammar.yaml").write_text(text, encoding="utf-8")
        compile_ms = 1e3 * least_cpu_seconds(partial(Recognizer, path))
        recognizer = Recognizer(path)
        decode_us = 1e6 * least_cpu_seconds(partial(decode, recognizer, orders)) / seconds
        [file] = write_wavs(folder, orders[:1])
        launches = [run(MYNA, "recognize", "--json", "-g", path, file) for _ in range(REPEATS)]
        times = map(round, [compile_ms, decode_us, 1e3 * min(each.cpu_seconds for each in launches)])
        print_row([title, len(recognizer.grammar.words), len(recognizer.grammar.guesses), *times, launches[0].peak_mb])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
