import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np

from myna.audio.files import read_audio

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
TICKETS = EXAMPLES / "tickets.yaml"
ORDER = EXAMPLES / "synthesised-order.flac"
ORDER_SLOTS = {"count": 23, "kind": "return", "destination": "BHM"}
MYNA = Path(sys.executable).with_name("myna")


def synthesised(name):
    return read_audio(ROOT / "tests" / "recordings" / f"synthesised-{name}.flac")


def hiss(seconds, level=10, seed=0):
    return np.random.default_rng(seed).normal(0, level, round(16000 * seconds)).astype(np.int16)


def knock():
    return (hiss(0.4, 9000) * np.exp(-np.arange(6400) / 1500)).astype(np.int16)


def in_random_chunks(array, seed, longest):
    cuts = np.cumsum(np.random.default_rng(seed).integers(0, longest + 1, 2 * len(array) // longest + 2))
    return np.split(array, cuts[cuts < len(array)])


def run_myna(*arguments, stdin=b"", **options):
    done = subprocess.run([MYNA, *map(str, arguments)], input=stdin, capture_output=True, timeout=120, **options)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert "Traceback" not in done.stderr
    return done


def json_lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def manifest_rows(path):
    with path.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
