"""Tuned PocketSphinx on whole 16 kHz WAV files: `pocketsphinx_peer.py GRAMMAR.gram FILE...` prints JSON lines."""

import json
import sys
import wave

from pocketsphinx import Decoder

TUNING = {"bestpath": False, "beam": 1e-80, "pbeam": 1e-80, "wbeam": 1e-60, "fillprob": 1e-3, "silprob": 0.1}

if __name__ == "__main__":
    decoder = Decoder(jsgf=sys.argv[1], samprate=16000, loglevel="FATAL", **TUNING)
    for file in sys.argv[2:]:
        with wave.open(file) as sound:
            decoder.start_utt()
            decoder.process_raw(sound.readframes(sound.getnframes()), full_utt=True)
            decoder.end_utt()
        hypothesis = decoder.hyp()
        print(json.dumps({"file": file, "text": hypothesis.hypstr if hypothesis else ""}))
