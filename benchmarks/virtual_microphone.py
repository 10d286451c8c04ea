"""Microphones that play recordings in real time, for real PyAudio to open. The tests use them too."""

import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import soxr

from myna.base.arrays import Int16s

# PortAudio aborts unless its list also has a device that cannot be opened.
_UNOPENABLE = "pcm.pad { type empty }\n"


def _stereo_48k(samples: Int16s) -> bytes:
    return np.repeat(soxr.resample(samples, 16000, 48000), 2).tobytes()


class VirtualMicrophone:
    """A strict 48 kHz stereo ALSA device named `usb`. Each opening plays its recording from the start, then silence."""

    _SOURCE = "platform/recipes/pcm_wavmic.c"

    @staticmethod
    def _pcm(samples: Int16s) -> bytes:
        return _stereo_48k(samples)

    def __init__(self, shared: Path, folder: Path) -> None:
        plugin, self._sound = folder / "pcm_wavmic.so", folder / "mic.raw"
        source = shared / self._SOURCE
        subprocess.run(["gcc", "-O2", "-shared", "-fPIC", "-DPIC", source, "-o", plugin, "-lasound"], check=True)
        devices = f'pcm_type.wavmic {{ lib "{plugin}" }}\npcm.usb {{ type wavmic; file "{self._sound}" }}\n'
        (folder / "alsa.conf").write_text(devices + _UNOPENABLE)
        self.environment = os.environ | {"ALSA_CONFIG_PATH": str(folder / "alsa.conf"), "JACK_NO_START_SERVER": "1"}

    def plug_in(self, samples: Int16s) -> None:
        partial = self._sound.with_suffix(".partial")
        partial.write_bytes(self._pcm(samples))
        partial.replace(self._sound)

    def unplug(self) -> None:
        self._sound.unlink()


class ArrayMicrophone(VirtualMicrophone):
    """Has six channels at 16 kHz, and plays samples with a column for each."""

    _SOURCE = "field/cases/array-six-channels/six.c"

    @staticmethod
    def _pcm(samples: Int16s) -> bytes:
        return samples.tobytes()


class SpeakingMicrophone(VirtualMicrophone):
    """Silent until it is given something to say: the device plays whatever is added to its file."""

    def __init__(self, shared: Path, folder: Path) -> None:
        super().__init__(shared, folder)
        self._sound.touch()

    def say(self, samples: Int16s) -> None:
        with self._sound.open("ab") as file:
            file.write(_stereo_48k(samples))


class StallingMicrophone:
    """A silent device named `usb` behind a private PulseAudio server. Stopping the server stalls it."""

    def __init__(self, folder: Path) -> None:
        (folder / "alsa.conf").write_text('pcm.usb { type pulse; device "mic.monitor" }\n' + _UNOPENABLE)
        self.environment = os.environ | {
            **dict.fromkeys(["HOME", "XDG_RUNTIME_DIR"], str(folder)),
            **dict.fromkeys(["DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"], f"unix:path={folder}/none"),
            "ALSA_CONFIG_PATH": str(folder / "alsa.conf"),
            "JACK_NO_START_SERVER": "1",
            "PULSE_SERVER": f"unix:{folder}/socket",
        }
        options = (
            "-n --daemonize=no --exit-idle-time=-1 --use-pid-file=no --disable-shm --realtime=no --high-priority=no"
        )
        modules = [
            f"--load=module-native-protocol-unix socket={folder}/socket auth-anonymous=1",
            "--load=module-null-sink sink_name=mic format=s16le rate=48000 channels=2 norewinds=1",
        ]
        command = ["pulseaudio", *options.split(), *modules]
        self._server = subprocess.Popen(command, env=self.environment, stderr=subprocess.DEVNULL)
        time.sleep(1)

    def stall(self) -> None:
        self._server.send_signal(signal.SIGSTOP)

    def resume(self) -> None:
        self._server.send_signal(signal.SIGCONT)

    def close(self) -> None:
        self._server.kill()
        self._server.wait()
