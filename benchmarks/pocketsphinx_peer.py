"""Tuned PocketSphinx on whole 16 kHz WAV files. It prints JSON lines.

pocketsphinx_peer.py [--phone-loop CHANCE] GRAMMAR.gram FILE...
"""

import json
import re
import sys
import wave
from pathlib import Path
from typing import Any

from pocketsphinx import Decoder

TUNING = {"bestpath": False, "beam": 1e-80, "pbeam": 1e-80, "wbeam": 1e-60, "fillprob": 1e-3, "silprob": 0.1}
PHONES = "AA AE AH AO AW AY B CH D DH EH ER EY F G HH IH IY JH K L M N NG OW OY P R S SH T TH UH UW V W Y Z ZH"


def tuned_decoder(grammar: str) -> Decoder:
    return Decoder(jsgf=grammar, samprate=16000, loglevel="FATAL", **TUNING)


def refusing_decoder(grammar: str, phone_chance: float) -> Decoder:
    """The grammar races a loop of phones, which gives words that are in no sentence."""
    decoder, text = Decoder(lm=None, samprate=16000, loglevel="FATAL", **TUNING), Path(grammar).read_text()
    for phone in PHONES.split():
        decoder.add_word(f"phone_{phone}", phone, update=False)
    # JSGF's weights are shares, so a word that is never said takes the rest.
    decoder.add_word("phone_none", "ZH OY " * 20 + "ZH", update=False)
    loop = " | ".join(f"/{phone_chance:.12f}/ phone_{phone}" for phone in PHONES.split())
    [top] = re.findall(r"public (<\w+>)", text)
    text = f"{text.replace('public ', '')}\npublic <either> = {top} | ({loop} | /1/ phone_none)+;\n"
    decoder.add_jsgf_string("either", text)
    decoder.activate_search("either")
    return decoder


def decode(decoder: Decoder, pcm: Any) -> str:
    decoder.start_utt()
    decoder.process_raw(memoryview(pcm).cast("B").tobytes(), full_utt=True)
    decoder.end_utt()
    return hypothesis.hypstr if (hypothesis := decoder.hyp()) else ""


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--phone-loop", chance, grammar, *files]:
            decoder = refusing_decoder(grammar, float(chance))
        case [grammar, *files]:
            decoder = tuned_decoder(grammar)
    for file in files:
        with wave.open(file) as sound:
            print(json.dumps({"file": file, "text": decode(decoder, sound.readframes(sound.getnframes()))}))
