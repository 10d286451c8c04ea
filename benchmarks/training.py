"""Accuracy against minutes of training speech, and the time that `myna-train fit` takes."""

import shutil
import time

import numpy as np

from measuring import print_header, print_row, read_rows
from papers import Bench, evaluate, relabelled


def first_minutes(rows: list[dict[str, str]], minutes: float) -> list[dict[str, str]]:
    """Of all the speakers, in a seeded order."""
    shuffled = [rows[at] for at in np.random.default_rng(0).permutation(len(rows))]
    return shuffled[: np.searchsorted(np.cumsum([float(row["seconds"]) for row in shuffled]), 60 * minutes)]


def main() -> None:
    bench = Bench.from_arguments(__doc__, "time", "gmm", "hybrid")
    if "time" in bench.parts:
        train = bench.manifest("an4-10", first_minutes(read_rows(bench.data / "en-an4/train.tsv"), 10))
        for name in ("timed", "timed.work"):
            shutil.rmtree(bench.work / name, ignore_errors=True)
        started = time.perf_counter()
        bench.fit("timed", train, "en", "--kind", "gmm")
        print(f"A GMM on 10 minutes, from launch to calibrated model: {time.perf_counter() - started:.1f} s")

    rows, _, unseen = bench.hindi()
    test, loop = bench.manifest("hi-unseen", relabelled(unseen)), bench.bigram(bench.manifest("hi-train", rows), "loop")
    digits, digit_test = read_rows(bench.data / "bn-digits/train.tsv"), bench.data / "bn-digits/test.tsv"
    sets = [("hi", rows, test, ["-g", str(loop)], (5, 15)), ("bn", digits, digit_test, [], (2,))]
    for code, speech, test, options, amounts in sets:
        print_header(f"{code}: minutes", "Model", "% words")
        if "hybrid" in bench.parts:
            print_row([0, "shipped", evaluate(code, test, *options)["unseen"]["word_accuracy"]])
        for minutes in amounts:
            train = bench.manifest(f"{code}-{minutes}", first_minutes(speech, minutes))
            for kind in (each for each in bench.parts if each != "time"):
                model = bench.fit(f"{code}-{minutes}-{kind}", train, code, "--kind", kind)
                print_row([minutes, kind, evaluate(model, test, *options)["unseen"]["word_accuracy"]])


if __name__ == "__main__":
    main()
