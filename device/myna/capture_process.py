"""Runs PortAudio in a process of its own, because it can hang or abort and only a kill is sure to end that.

`capture_process.py NAME` prints one JSON line: the input devices, and either the rate and channels of the one that it
opened or an error. Then it writes blocks, each a count of the blocks dropped so far and then 16-bit samples.
It ends when its standard input closes. It imports little, to start fast and stay small.
"""

import array
import fcntl
import json
import os
import struct
import sys
import termios
from typing import Any

BLOCK_SECONDS = 0.04
DROPS = struct.Struct("<I")


def _choose(port_audio: Any, inputs: list[dict[str, Any]], wanted: str) -> dict[str, Any]:
    if not inputs:
        raise OSError("found no microphone")
    if not wanted:
        return dict(port_audio.get_default_input_device_info())
    exact = [device for device in inputs if wanted in (device["name"], str(device["index"]))]
    for device in exact or [device for device in inputs if wanted.lower() in device["name"].lower()]:
        return device
    listing = ", ".join(f"{device['index']} '{device['name']}'" for device in inputs)
    raise OSError(f"no microphone is named '{wanted}'; there are: {listing}")


def _open(pyaudio: Any, port_audio: Any, device: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """At the device's own rate, since many refuse 16 kHz. A sound server offers dozens of channels, and has two."""
    rate_hz, channels = round(device["defaultSampleRate"]), device["maxInputChannels"]
    channels = channels if channels <= 16 else 2
    frames, capacity, waiting, drops = (
        round(rate_hz * BLOCK_SECONDS),
        fcntl.fcntl(1, fcntl.F_GETPIPE_SZ),
        array.array("i", [0]),
        0,
    )

    def on_audio(pcm: bytes, _frames: int, _times: object, flags: int) -> tuple[None, int]:
        """The pipe is the ring: a block that might not fit is dropped and counted."""
        nonlocal drops
        fcntl.ioctl(1, termios.FIONREAD, waiting)
        fits = waiting[0] + len(pcm) < capacity * 0.6  # the pipe's pages are not all full
        drops += not fits or bool(flags & pyaudio.paInputOverflow)
        if fits:
            os.write(1, DROPS.pack(drops) + pcm)
        return None, pyaudio.paContinue

    options = {"input_device_index": device["index"], "frames_per_buffer": frames, "stream_callback": on_audio}
    stream = port_audio.open(rate_hz, channels, pyaudio.paInt16, input=True, start=False, **options)
    return stream, {"name": device["name"], "rate_hz": rate_hz, "channels": channels, "block_frames": frames}


def main(wanted: str) -> None:
    report: dict[str, Any] = {"devices": []}
    stream = None
    try:
        import pyaudio

        port_audio = pyaudio.PyAudio()
        devices = map(port_audio.get_device_info_by_index, range(port_audio.get_device_count()))
        inputs = [device for device in devices if device["maxInputChannels"]]
        report["devices"] = [device["name"] for device in inputs]
        stream, report["opened"] = _open(pyaudio, port_audio, _choose(port_audio, inputs, wanted))
    except ImportError:
        report["error"] = 'the microphone needs PyAudio: install Myna with pip install ".[mic]"'
    except OSError as error:
        report["error"] = error.strerror or str(error)
    os.write(1, json.dumps(report).encode() + b"\n")
    if stream:
        stream.start_stream()
        sys.stdin.read()


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    finally:
        os._exit(0)  # closing a stalled stream would hang
