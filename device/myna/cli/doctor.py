"""`myna doctor`."""

import json
import time
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field

import numpy as np

from myna.audio.faults import channel_faults, level_dbfs, level_faults, opening_faults, usb_arrays
from myna.audio.microphone import Capture
from myna.base.errors import AudioError, MynaError
from myna.base.native import ffi, lib
from myna.cli.silencing import libraries_silenced
from myna.features.frontend import SAMPLE_RATE_HZ, log_mel
from myna.model.loading import load_model, shipped_models
from myna.model.scorer import Scorer
from myna.tones.classifier import DESCRIPTION, ToneModel

LISTENING_SECONDS = 2
TIMED_SECONDS = 20
SLOWEST_SHARE = 0.5  # of real time


@dataclass(frozen=True)
class Finding:
    check: str
    status: str  # ok or fault
    detail: str
    cures: list[str] = field(default_factory=list)


def _finding(check: str, detail: str, cures: list[str]) -> Finding:
    return Finding(check, "fault" if cures else "ok", detail, cures)


def _check_model(name: str) -> Finding:
    """Times the front end and the network, which take most of the time whatever is said."""
    try:
        with libraries_silenced():
            model = load_model(name)
            scorer = Scorer(model)
            if (model.folder / DESCRIPTION).exists():
                ToneModel(name)
    except MynaError as error:
        return Finding(f"model {name}", "fault", str(error), ["Install Myna again; the memory card may be failing."])
    noise = np.random.default_rng(0).integers(-3000, 3000, TIMED_SECONDS * SAMPLE_RATE_HZ, np.int16)
    started = time.process_time()
    for second in np.split(noise, TIMED_SECONDS):
        list(scorer.push(log_mel(second)))
    share = (time.process_time() - started) / TIMED_SECONDS
    cures = ["This board can barely keep up. Check `vcgencmd get_throttled`."] * (share > SLOWEST_SHARE)
    return _finding(f"model {name}", f"{1000 * share:.1f} ms of processor time for each second of audio", cures)


def _check_channels(capture: Capture, pcm: bytes) -> Iterator[Finding]:
    if capture.channels > 2 or capture.channel is not None:
        levels = [level_dbfs(each) for each in np.frombuffer(pcm, "<i2").reshape(-1, capture.channels).T]
        listing = ", ".join(f"{number}: {level}" for number, level in enumerate(levels))
        detail = f"only channel {capture.channel} is heard, and `--channel` picks another; levels in dBFS are {listing}"
        yield _finding("channels", detail, list(channel_faults(levels, capture.channel)))
    if capture.channels <= 2:
        advice = "name it with `--mic`, since a sound server may mix its loudspeaker channel in"
        yield from (_finding("array", f"to hear '{name}', {advice}", []) for name in usb_arrays())


def _check_microphone(name: str, channel: int | None) -> Iterator[Finding]:
    capture, heard, pcm = Capture(name, channel), np.zeros(0, np.int16), b""
    try:
        for samples in capture.chunks():
            heard, pcm = np.concatenate([heard, samples]), pcm + capture.latest_pcm
            if len(heard) >= LISTENING_SECONDS * SAMPLE_RATE_HZ:
                break
    except AudioError as error:
        yield Finding("microphone", "fault", str(error), [] if "PyAudio" in str(error) else list(opening_faults()))
        return
    yield _finding("microphones", ", ".join(capture.devices), [])
    yield from _check_channels(capture, pcm)
    opened = f"'{capture.name}' at {capture.rate_hz} Hz, {capture.channels} channels, level {level_dbfs(heard)} dBFS"
    yield _finding("microphone", opened, list(level_faults(heard)))


def _findings(microphone: str, channel: int | None) -> Iterator[Finding]:
    simd = ffi.string(ffi.cast("myna_simd", lib.myna_simd_best())).removeprefix("MYNA_SIMD_").lower()
    yield _finding("simd", simd, [])
    yield from map(_check_model, shipped_models())
    yield from _check_microphone(microphone, channel)


def run(arguments: Namespace) -> int:
    status = 0
    for finding in _findings(arguments.mic, arguments.channel):
        lines = [f"{finding.status:5} {finding.check}: {finding.detail}", *(f"      {each}" for each in finding.cures)]
        print(json.dumps(asdict(finding)) if arguments.json else "\n".join(lines))
        status |= finding.status == "fault"
    return status
