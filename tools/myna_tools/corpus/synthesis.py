"""Synthetic speech, for sounds and sentences that no recording holds."""

import json
import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from myna.base.errors import MynaError
from myna.base.text import join_words
from myna_tools.common.parallel import parallel_map
from myna_tools.corpus.layouts import Utterance

FLITE_VOICES = ["flite:slt", "flite:rms", "flite:awb", "flite:kal16"]


@cache
def _piper_voice(path: str) -> Any:
    import onnxruntime
    from piper_tts import PiperConfig, PiperVoice

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # there is a process for each core
    config = PiperConfig.from_dict(json.loads(Path(f"{path}.json").read_text(encoding="utf-8")))
    return PiperVoice(onnxruntime.InferenceSession(path, options), config)


def _speak(text: str, voice: str, stretch: float, path: Path) -> None:
    program, _, name = voice.partition(":")
    if program == "flite":
        command = ["flite", "-voice", name, "--setf", f"duration_stretch={stretch}", "-o", str(path)]
    elif program == "espeak-ng":
        command = ["espeak-ng", "-v", name, "-s", str(round(160 / stretch)), "-w", str(path)]
    else:
        from piper_tts import SynthesisConfig

        chunks = list(_piper_voice(voice).synthesize(text, SynthesisConfig(length_scale=stretch, volume=0.5)))
        samples = np.concatenate([chunk.audio_int16_array for chunk in chunks])
        soundfile.write(path, np.pad(samples, chunks[0].sample_rate // 10), chunks[0].sample_rate)
        return
    try:
        subprocess.run(command, input=text.encode(), check=True, capture_output=True)
    except FileNotFoundError as error:
        raise MynaError(f"the voice {voice} needs the program {program}; install it with apt") from error
    except subprocess.CalledProcessError as error:
        raise MynaError(f"{voice}: {error.stderr.decode(errors='replace').strip()}") from error


def synthesise(sentences: Sequence[Sequence[str]], voices: Sequence[str], folder: Path) -> list[Utterance]:
    """The voices take turns. Each is flite:NAME, espeak-ng:NAME or the path of a Piper model."""
    folder.mkdir(parents=True, exist_ok=True)

    def say(number: int) -> Utterance:
        random, voice, path = np.random.default_rng(number), voices[number % len(voices)], folder / f"{number}.wav"
        text = join_words(sentences[number]) + random.choice([".", ".", "?", "!"])
        _speak(text, voice, round(random.uniform(0.85, 1.3), 2), path)
        return Utterance(str(path), tuple(sentences[number]), Path(voice).stem)

    return list(parallel_map(say, range(len(sentences)), "synthesising"))
