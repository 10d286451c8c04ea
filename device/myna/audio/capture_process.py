"""Runs PortAudio in a process of its own, because it can hang or abort and only a kill is sure to end that.

`capture_process.py NAME CHANNEL` prints one JSON line: the input devices, and either the rate and channels of the one
that it opened or an error. Then it writes blocks, each a count of the blocks dropped so far and then 16-bit samples.
It ends when its standard input closes. It imports little, to start fast and stay small.
"""

import array
import fcntl
import json
import os
import struct
import sys
import termios
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

BLOCK_SECONDS = 0.08  # each block wakes the process, and half of one adds to the delay
FULLEST_SHARE = 0.6  # of the pipe, whose pages are not all filled
INPUT_OVERFLOWED = -9981
DROPS = struct.Struct("<I")


def _choose(port_audio: Any, inputs: list[dict[str, Any]], wanted: str) -> dict[str, Any]:
    if not inputs:
        raise OSError("found no microphone")
    if not wanted:
        return dict(port_audio.get_default_input_device_info())
    exact = [device for device in inputs if wanted in (device["name"], str(device["index"]))]
    alike = [device for device in inputs if wanted.lower() in device["name"].lower() and not wanted.isdecimal()]
    for device in exact or alike:
        return device
    listing = ", ".join(f"{device['index']} '{device['name']}'" for device in inputs)
    raise OSError(
        f"no microphone has the {'number' if wanted.isdecimal() else 'name'} '{wanted}'; there are: {listing}"
    )


def _pump(open_stream: Callable[[], Any], stream: Any, frames: int) -> None:
    """Reads block by block, since a callback makes Python set up a thread each time. The pipe is the ring."""
    room, waiting, drops = fcntl.fcntl(1, fcntl.F_GETPIPE_SZ) * FULLEST_SHARE, array.array("i", [0]), 0
    while True:
        try:
            pcm = stream.read(frames)
        except OSError as error:
            if error.errno != INPUT_OVERFLOWED:
                raise
            stream, drops = open_stream(), drops + 1  # PyAudio has closed it
            continue
        fcntl.ioctl(1, termios.FIONREAD, waiting)
        if waiting[0] + len(pcm) < room:
            os.write(1, DROPS.pack(drops) + pcm)
        else:
            drops += 1


def main(wanted: str, channel: int) -> None:
    report: dict[str, Any] = {"devices": []}
    try:
        import pyaudio

        port_audio = pyaudio.PyAudio()
        devices = map(port_audio.get_device_info_by_index, range(port_audio.get_device_count()))
        inputs = [device for device in devices if device["maxInputChannels"]]
        report["devices"] = [device["name"] for device in inputs]
        device = _choose(port_audio, inputs, wanted)
        # At the device's own rate, since many refuse 16 kHz. A sound server offers dozens of channels, and has two.
        rate_hz, channels = round(device["defaultSampleRate"]), device["maxInputChannels"]
        channels = channels if channels <= 16 else min(channels, max(2, channel + 1))
        frames = round(rate_hz * BLOCK_SECONDS)
        options = {"input": True, "input_device_index": device["index"], "frames_per_buffer": frames}
        open_stream = partial(port_audio.open, rate_hz, channels, pyaudio.paInt16, **options)
        stream = open_stream()
        report["opened"] = {"name": device["name"], "rate_hz": rate_hz, "channels": channels, "block_frames": frames}
    except ImportError:
        report["error"] = 'the microphone needs PyAudio: install Myna with pip install ".[mic]"'
    except OSError as error:
        report["error"] = error.strerror or str(error)
    os.write(1, json.dumps(report).encode() + b"\n")
    if "opened" in report:
        _pump(open_stream, stream, frames)


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    try:
        threading.Thread(target=_end_with_parent, daemon=True).start()
        main(sys.argv[1], int(sys.argv[2]))
    finally:
        os._exit(0)  # closing a stalled stream would hang
