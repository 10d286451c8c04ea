"""Names the likely cause, and the cure, when a microphone cannot be opened or sounds wrong."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from myna.base.arrays import Int16s

SILENT_DBFS = -80
CLIPPED_SHARE = 0.001
NOISY_DBFS = -25
IDLE_CHANNEL_DB = 20  # below the loudest


def level_dbfs(samples: Int16s) -> float:
    """Without any constant offset. Digital silence is -100."""
    signal = samples.astype(np.float32)
    power = (signal @ signal) / len(signal) - (signal.sum() / len(signal)) ** 2 if len(signal) else 0
    return round(float(10 * np.log10(max(power / 32768**2, 1e-10))), 1)


def _owners(root: Path) -> Iterator[str]:
    for status in root.glob("proc/asound/card*/pcm*c/sub*/status"):
        with suppress(OSError):
            if owner := re.search(r"owner_pid\s*:\s*(\d+)", status.read_text()):
                name = root / "proc" / owner[1] / "comm"
                yield f"{name.read_text().strip() if name.exists() else 'another program'} (process {owner[1]})"


def opening_faults(root: Path = Path("/")) -> Iterator[str]:
    """PortAudio leaves out of its list any device that it cannot open, and does not say why."""
    recorders = sorted(root.glob("dev/snd/pcmC*c"))
    if not recorders:
        yield "The system has no recording device. Plug one in and look for it in `arecord -l`; a Pi's jack only plays."
    elif not any(os.access(each, os.R_OK | os.W_OK) for each in recorders):
        yield "This user may not open sound devices. Run `sudo usermod -aG audio $USER` and log in again."
    for owner in _owners(root):
        yield f"A microphone is busy: {owner} holds it. Stop that; for Myna's service, `sudo systemctl stop myna`."
    if recorders and not os.environ.get("XDG_RUNTIME_DIR") and (root / "usr/share/alsa/alsa.conf.d").is_dir():
        yield "Outside a login there is no sound server, so the default device may fail. Name the microphone itself."


def channel_faults(levels_dbfs: list[float], heard: int | None) -> Iterator[str]:
    loudest = int(np.argmax(levels_dbfs))
    if heard is not None and levels_dbfs[heard] <= min(SILENT_DBFS, levels_dbfs[loudest] - IDLE_CHANNEL_DB):
        yield f"Channel {heard} is silent, but {loudest} is not. Try `--channel {loudest}`, or the setting `channel`."


def usb_arrays(root: Path = Path("/")) -> Iterator[str]:
    """The names of USB devices that record more than two channels, which a sound server would mix."""
    for stream in sorted(root.glob("proc/asound/card[0-9]*/stream*")):
        with suppress(OSError):
            before, _, capture = stream.read_text(errors="replace").partition("\nCapture:")
            if any(int(count) > 2 for count in re.findall(r"Channels: (\d+)", capture)):
                yield before.partition(" at usb-")[0]


def level_faults(samples: Int16s) -> Iterator[str]:
    level = level_dbfs(samples)
    if level <= SILENT_DBFS:
        yield "The microphone is silent. Check its mute switch; in `alsamixer`, press F4 and turn capture on and up."
    elif np.mean((samples >= 32000) | (samples <= -32000)) > CLIPPED_SHARE:
        yield "The signal clips. In `alsamixer`, press F4 and turn capture or the boost down."
    elif min(map(level_dbfs, np.array_split(samples, 10))) > NOISY_DBFS:
        yield "Even the quietest moment is loud. Turn the gain down, or move away from the noise or the power supply."
