"""A strict 48 kHz stereo ALSA device named `usb` that plays a file in real time, for real PyAudio to open."""

import os
import subprocess

import numpy as np
import pytest
import soxr


class VirtualMicrophone:
    def __init__(self, shared, folder):
        pytest.importorskip("pyaudio", reason="needs the mic extra")
        plugin, self.sound = folder / "pcm_wavmic.so", folder / "mic.raw"
        source = shared / "platform/recipes/pcm_wavmic.c"
        if subprocess.run(["gcc", "-O2", "-shared", "-fPIC", "-DPIC", source, "-o", plugin, "-lasound"]).returncode:
            pytest.skip("needs libasound2-dev")
        # PortAudio aborts unless the list also has a device that cannot be opened.
        (folder / "alsa.conf").write_text(
            f'pcm_type.wavmic {{ lib "{plugin}" }}\npcm.usb {{ type wavmic; file "{self.sound}" }}\n'
            "pcm.pad { type empty }\n"
        )
        self.environment = os.environ | {"ALSA_CONFIG_PATH": str(folder / "alsa.conf"), "JACK_NO_START_SERVER": "1"}

    def plug_in(self, samples):
        partial = self.sound.with_suffix(".partial")
        partial.write_bytes(np.repeat(soxr.resample(samples, 16000, 48000), 2).tobytes())
        partial.replace(self.sound)

    def unplug(self):
        self.sound.unlink()
