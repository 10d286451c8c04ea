"""`myna pitch`."""

import json
from argparse import Namespace

import numpy as np

from myna.audio import stream_audio
from myna.errors import AudioError
from myna.events import Unreadable, to_json
from myna.pitch_tracking import Pitch, PitchTracker
from myna.plotting import Plot


def _track(file: str, method: str) -> Pitch:
    tracker = PitchTracker(method)
    return Pitch.of(np.concatenate([*map(tracker.push, stream_audio(file)), tracker.push(np.zeros(0, np.int16), True)]))


def _as_json(file: str, pitch: Pitch) -> str:
    digits = {"times": 4, "hz": 1, "contour_hz": 1, "strength": 2}
    columns = {name: getattr(pitch, name).astype(float).round(places).tolist() for name, places in digits.items()}
    return json.dumps({"file": file, "status": "ok", **columns})


def _summary(file: str, pitch: Pitch) -> str:
    voiced_hz = pitch.hz[pitch.hz > 0]
    if not len(voiced_hz):
        return f"{file}: nothing is voiced"
    low, median, high = np.quantile(voiced_hz, [0.05, 0.5, 0.95])
    share = f"{len(voiced_hz) / len(pitch.hz):.0%} of {pitch.times[-1]:.1f} s is voiced"
    return f"{file}: median {median:.0f} Hz, mostly {low:.0f} to {high:.0f} Hz; {share}"


def run(arguments: Namespace) -> int:
    plot = Plot(arguments.plot, len(arguments.files)) if arguments.plot else None
    status = 0
    for file in arguments.files:
        try:
            pitch = _track(file, arguments.method)
        except AudioError as error:
            print(to_json(Unreadable(str(error)), file) if arguments.json else f"{file}: error: {error}")
            status = 1
            continue
        print(_as_json(file, pitch) if arguments.json else _summary(file, pitch))
        if plot:
            plot.add_pitch(file, pitch)
    if plot:
        plot.save()
    return status
