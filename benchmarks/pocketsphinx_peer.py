"""Tuned PocketSphinx on whole 16 kHz WAV files: `pocketsphinx_peer.py GRAMMAR.gram FILE...` prints JSON lines."""

import json
import sys
import wave
from typing import Any

from pocketsphinx import Decoder

TUNING = {"bestpath": False, "beam": 1e-80, "pbeam": 1e-80, "wbeam": 1e-60, "fillprob": 1e-3, "silprob": 0.1}


def tuned_decoder(grammar: str) -> Decoder:
    return Decoder(jsgf=grammar, samprate=16000, loglevel="FATAL", **TUNING)


def decode(decoder: Decoder, pcm: Any) -> str:
    decoder.start_utt()
    decoder.process_raw(memoryview(pcm).cast("B").tobytes(), full_utt=True)
    decoder.end_utt()
    return hypothesis.hypstr if (hypothesis := decoder.hyp()) else ""


if __name__ == "__main__":
    decoder = tuned_decoder(sys.argv[1])
    for file in sys.argv[2:]:
        with wave.open(file) as sound:
            print(json.dumps({"file": file, "text": decode(decoder, sound.readframes(sound.getnframes()))}))
