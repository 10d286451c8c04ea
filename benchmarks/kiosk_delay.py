"""How long after an order's last word its meaning is shown and accepted, in seconds of audio fed as the daemon does."""

import argparse
from pathlib import Path

import numpy as np

from measuring import print_header, print_row, read_rows
from myna import Amended, Recognizer, Understood, standing
from myna.audio.capture_process import BLOCK_SECONDS
from myna.audio.files import read_audio
from myna.base.arrays import Int16s
from myna.features.frontend import SAMPLE_RATE_HZ
from myna.recognition.results import Result

BLOCK_SAMPLES = round(BLOCK_SECONDS * SAMPLE_RATE_HZ)
ROOM_TONE_SAMPLES = 2400


def delays(recognizer: Recognizer, order: Int16s) -> tuple[float, float, bool] | None:
    """Until the first partial with the final meaning, and until the result; and whether that was an amendment."""
    room_tone = np.concatenate([order[-ROOM_TONE_SAMPLES:][::-1], order[-ROOM_TONE_SAMPLES:]])
    samples = np.concatenate([order, np.resize(room_tone, 3 * SAMPLE_RATE_HZ)])
    results: list[Result] = []
    times, shown = {}, []
    recognizer.reset()
    for end in range(BLOCK_SAMPLES, len(samples), BLOCK_SAMPLES):
        for result in recognizer.feed(samples[end - BLOCK_SAMPLES : end]):
            results.append(result)
            times[id(result)] = end / SAMPLE_RATE_HZ
        if partial := recognizer.partial():
            shown.append((end / SAMPLE_RATE_HZ, partial))
    if not (last := next((each for each in standing(results) if isinstance(each, Understood)), None)):
        return None
    first_shown = next(
        (at for at, each in shown if (each.intent, each.slots) == (last.intent, last.slots)), times[id(last)]
    )
    return first_shown - last.end, times[id(last)] - last.end, isinstance(last, Amended)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds en-coffee")
    parser.add_argument("--model", default="en")
    arguments = parser.parse_args()
    folder = arguments.data / "en-coffee"
    recognizer = Recognizer(folder / "coffee.yaml", arguments.model)
    measured = [each for row in read_rows(folder / "test.tsv") if (each := delays(recognizer, read_audio(row["path"])))]
    shown, accepted, amended = np.array(measured).T
    print_header(f"Of {len(measured)} accepted orders", "Median ms", "90th percentile")
    for name, seconds in (("a partial has the meaning", shown), ("the result is sent", accepted)):
        print_row([name, *np.rint(1000 * np.quantile(seconds, [0.5, 0.9])).astype(int).tolist()])
    print(f"\n{amended.mean():.1%} of them were amended, and {np.mean(accepted < 0.9):.0%} were sent within 900 ms.")


if __name__ == "__main__":
    main()
