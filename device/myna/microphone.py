"""The microphone, as chunks of 16 kHz mono int16."""

import logging
import queue
from collections.abc import Iterator
from typing import Any

import numpy as np

from myna.audio import LIVE_CHUNK_SECONDS, convert
from myna.errors import AudioError, MynaError
from myna.native import Floats, Int16s

log = logging.getLogger(__name__)

BACKLOG_SECONDS = 10
STALL_SECONDS = 3


def _choose(port_audio: Any, wanted: str | None) -> dict[str, Any]:
    devices = [port_audio.get_device_info_by_index(index) for index in range(port_audio.get_device_count())]
    inputs: list[dict[str, Any]] = [device for device in devices if device["maxInputChannels"]]
    if not inputs:
        raise AudioError("found no microphone")
    if not wanted:
        return dict(port_audio.get_default_input_device_info())
    exact = [device for device in inputs if wanted in (device["name"], str(device["index"]))]
    for device in exact or [device for device in inputs if wanted.lower() in device["name"].lower()]:
        return device
    listing = ", ".join(f"{device['index']} '{device['name']}'" for device in inputs)
    raise AudioError(f"no microphone is named '{wanted}'; there are: {listing}")


def _capture(pyaudio: Any, port_audio: Any, device: dict[str, Any], rate_hz: int) -> Iterator[Floats]:
    channels = min(device["maxInputChannels"], 2)
    backlog: queue.Queue[bytes] = queue.Queue(round(BACKLOG_SECONDS / LIVE_CHUNK_SECONDS))

    def on_audio(data: bytes, _frames: int, _times: object, flags: int) -> tuple[None, int]:
        if flags & pyaudio.paInputOverflow or backlog.full():
            log.warning("the microphone dropped some audio")
        if not backlog.full():
            backlog.put(data)
        return None, pyaudio.paContinue

    port_audio.open(
        rate_hz,
        channels,
        pyaudio.paInt16,
        input=True,
        input_device_index=device["index"],
        frames_per_buffer=round(rate_hz * LIVE_CHUNK_SECONDS),
        stream_callback=on_audio,
    )
    log.info("listening to '%s' at %d Hz", device["name"], rate_hz)
    while True:
        samples = np.frombuffer(backlog.get(timeout=STALL_SECONDS), np.int16)
        yield np.divide(samples, 32768, dtype=np.float32).reshape(-1, channels)


def stream_microphone(name: str | None = None) -> Iterator[Int16s]:
    """Opens the device, chosen by number or part of its name, at its own rate, since many refuse 16 kHz."""
    try:
        import pyaudio
    except ImportError as error:
        raise MynaError('the microphone needs PyAudio: install Myna with pip install ".[mic]"') from error
    port_audio, stalled = pyaudio.PyAudio(), False
    try:
        device = _choose(port_audio, name)
        rate_hz = round(device["defaultSampleRate"])
        yield from convert(_capture(pyaudio, port_audio, device, rate_hz), rate_hz)
    except queue.Empty:
        stalled = True
        raise AudioError("the microphone stopped giving audio; is it unplugged?") from None
    except OSError as error:
        raise AudioError(f"cannot open the microphone: {error}") from error
    finally:
        if not stalled:  # PortAudio can hang for ever in closing a stalled stream
            port_audio.terminate()
