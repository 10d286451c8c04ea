"""`myna pitch`. A track goes to a temporary file, so that a long recording takes no more memory than a short one."""

import json
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from typing import IO

import numpy as np

from myna.audio.files import stream_audio
from myna.base.arrays import Int16s
from myna.base.errors import AudioError
from myna.base.events import Unreadable, to_json
from myna.cli.plotting import Plot
from myna.features.frontend import FRAME_SECONDS
from myna.features.pitch import FRAME, Pitch, PitchTracker

PART_FRAMES = 6000
LONGEST_PLOT_SECONDS = 600
DECIMALS = {"times": 4, "hz": 1, "contour_hz": 1, "strength": 2}
HZ_Q5_VALUES = 1 << 15


def _write_track(chunks: Iterator[Int16s], method: str, track: IO[bytes], plotting: bool) -> None:
    tracker = PitchTracker(method)
    for samples in chunks:
        track.write(tracker.push(samples).tobytes())
        if plotting and track.tell() // FRAME.itemsize * FRAME_SECONDS > LONGEST_PLOT_SECONDS:
            raise AudioError(f"the audio is longer than the {LONGEST_PLOT_SECONDS} s that --plot draws")
    track.write(tracker.push(np.zeros(0, np.int16), last=True).tobytes())


def _parts(track: IO[bytes]) -> Iterator[Pitch]:
    track.seek(0)
    first_frame = 0
    while content := track.read(PART_FRAMES * FRAME.itemsize):
        part = Pitch.of(np.frombuffer(content, FRAME))
        yield replace(part, times=part.times + first_frame * FRAME_SECONDS)
        first_frame += PART_FRAMES


def _print_json(file: str, track: IO[bytes]) -> None:
    print(json.dumps({"file": file, "status": "ok"})[:-1], end="")
    for name, places in DECIMALS.items():
        print(f', "{name}": [', end="")
        for at, part in enumerate(_parts(track)):
            print(", " * (at > 0) + json.dumps(getattr(part, name).astype(float).round(places).tolist())[1:-1], end="")
        print("]", end="")
    print("}")


def _summary(file: str, track: IO[bytes]) -> str:
    counts = np.zeros(HZ_Q5_VALUES, int)
    for part in _parts(track):
        counts += np.bincount((part.hz * 32).astype(int), minlength=HZ_Q5_VALUES)
    frames, counts[0] = counts.sum(), 0
    if not (voiced := counts.sum()):
        return f"{file}: nothing is voiced"
    low, median, high = np.searchsorted(counts.cumsum(), voiced * np.array([0.05, 0.5, 0.95])) / 32
    share = f"{voiced / frames:.0%} of {frames * FRAME_SECONDS:.1f} s is voiced"
    return f"{file}: median {median:.0f} Hz, mostly {low:.0f} to {high:.0f} Hz; {share}"


def run(arguments: Namespace) -> int:
    plot = Plot(arguments.plot, len(arguments.files)) if arguments.plot else None
    status = 0
    for file in arguments.files:
        with tempfile.SpooledTemporaryFile(max_size=1 << 20) as track:
            try:
                _write_track(stream_audio(file, arguments.channel), arguments.method, track, plotting=plot is not None)
            except AudioError as error:
                print(to_json(Unreadable(str(error)), file) if arguments.json else f"{file}: error: {error}")
                status = 1
                continue
            if arguments.json:
                _print_json(file, track)
            else:
                print(_summary(file, track))
            if plot:
                track.seek(0)
                plot.add_pitch(file, Pitch.of(np.frombuffer(track.read(), FRAME)))
    if plot:
        plot.save()
    return status
