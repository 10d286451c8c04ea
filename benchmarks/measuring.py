"""What the benchmarks share: manifests, noise mixing, and running a whole process under measurement."""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import soxr

from myna.base.arrays import Int16s
from myna.features.frontend import SAMPLE_RATE_HZ

MYNA = Path(sys.executable).with_name("myna")
BLOCK_SAMPLES = 2048

Part = Callable[[Path, Path], Iterable[Sequence[object]]]

# A child starts with its parent's peak memory, so a small process stands between this one and the one measured.
_LAUNCHER = """
import os, sys
_, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Run:
    lines: list[dict[str, Any]]
    cpu_seconds: float
    peak_mb: float


def run(*command: object) -> Run:
    """Runs a command that prints JSON lines."""
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    *lines, usage = subprocess.run(launch, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
    cpu_seconds, peak_kib = map(float, usage.split())
    return Run(list(map(json.loads, lines)), cpu_seconds, peak_kib * 1024 / 1e6)


def read_rows(manifest: Path) -> list[dict[str, str]]:
    """With each path made absolute."""
    with manifest.open(encoding="utf-8", newline="") as lines:
        rows = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [row | {"path": str((manifest.parent / row["path"]).resolve())} for row in rows]


def add_noise(speech: Int16s, noise: Int16s, snr_db: float, seed: int) -> Int16s:
    """Sets the noise's loudest block `snr_db` below the speech's, and scales the sum to half of full scale."""

    def loudest(samples: Int16s) -> float:
        return float(np.add.reduceat(samples.astype(float) ** 2, range(0, len(samples), BLOCK_SAMPLES)).max())

    offset = np.random.default_rng(seed).integers(max(1, len(noise) - len(speech)))
    stretch = noise.take(offset + np.arange(len(speech)), mode="wrap")
    mixed = speech + stretch * np.sqrt(loudest(speech) / loudest(stretch) / 10 ** (snr_db / 10))
    scaled: Int16s = np.rint(mixed / np.abs(mixed).max() * 16384).astype(np.int16)
    return scaled


def through_8_khz(samples: Int16s) -> Int16s:
    return soxr.resample(soxr.resample(samples, SAMPLE_RATE_HZ, 8000), 8000, SAMPLE_RATE_HZ)


def write_wavs(folder: Path, recordings: Iterable[Int16s]) -> list[str]:
    paths = []
    for number, samples in enumerate(recordings):
        paths.append(str(folder / f"{number}.wav"))
        soundfile.write(paths[-1], samples, SAMPLE_RATE_HZ)
    return paths


def print_row(cells: Sequence[object]) -> None:
    print("|", " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def print_header(*titles: str) -> None:
    print()
    print_row(titles)
    print_row(["---"] * len(titles))


def measure_parts(description: str | None, parts: Mapping[str, Part]) -> None:
    """The command of a benchmark whose parts each take the shared folder and a scratch one, and yield rows."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("shared", type=Path, help="the folder that holds data and platform/recipes")
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    print_header("Measure", "Result")
    for name in [arguments.only] if arguments.only else parts:
        with tempfile.TemporaryDirectory() as scratch:
            for figure in parts[name](arguments.shared.resolve(), Path(scratch)):
                print_row(figure)
