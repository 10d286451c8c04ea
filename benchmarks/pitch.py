"""The frame error of `myna.pitch`, beside its peers."""

import argparse
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import parselmouth

from measuring import add_noise, print_header, print_row, read_rows
from myna.audio.files import read_audio
from myna.base.arrays import Int16s
from myna.features.frontend import SAMPLE_RATE_HZ
from myna.features.pitch import pitch
from speed_peers import rapt

Track = tuple[Any, Any]  # times and hertz
SPTK_FIRST_SECONDS = 0.0075  # it gives no times; this offset is the one that suits it best


def _myna(samples: Int16s, method: str) -> Track:
    found = pitch(samples, method)
    return found.times, found.hz


def _sptk(samples: Int16s) -> Track:
    hz = rapt(samples)
    return SPTK_FIRST_SECONDS + 0.01 * np.arange(len(hz)), hz


def _praat(samples: Int16s) -> Track:
    found = parselmouth.Sound(samples / 32768, SAMPLE_RATE_HZ).to_pitch_ac(0.01, 60, pitch_ceiling=600)
    return found.xs(), found.selected_array["frequency"]


TRACKERS: dict[str, Callable[[Int16s], Track]] = {
    "Myna SIFT": partial(_myna, method="sift"),
    "Myna RAPT": partial(_myna, method="rapt"),
    "SPTK RAPT": _sptk,
    "Praat": _praat,
}


def _frame_error(tracks: Sequence[Track], references: Sequence[Any]) -> str:
    """Each reference frame is set against the nearest frame."""
    wrong = []
    for (times, hz), reference in zip(tracks, references, strict=True):
        nearest = np.clip(np.rint((reference[:, 0] - times[0]) / 0.01).astype(int), 0, len(hz) - 1)
        wrong.append(np.abs(hz[nearest] - reference[:, 1]) > 0.2 * reference[:, 1])
    return f"{100 * np.concatenate(wrong).mean():.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds pitch-fda and noise-places")
    data = parser.parse_args().data
    rows, cafe = read_rows(data / "pitch-fda/test.tsv"), read_audio(data / "noise-places/audio/coffee-shop.opus")
    clean, references = (
        [read_audio(row["path"]) for row in rows],
        [np.loadtxt(data / "pitch-fda" / row["f0_path"]) for row in rows],
    )
    noisy = [add_noise(each, cafe, 10, seed) for seed, each in enumerate(clean)]

    print_header("Frame error, %", "Clean", "Clean, even-numbered sentences", "Cafe at 10 dB")
    for name, track in TRACKERS.items():
        tracks = list(map(track, clean))
        errors = [_frame_error(tracks, references), _frame_error(tracks[1::2], references[1::2])]
        print_row([name, *errors, _frame_error(list(map(track, noisy)), references)])


if __name__ == "__main__":
    main()
