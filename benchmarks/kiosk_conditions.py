"""The recordings and grammars that a kiosk is tested on. None of this speech or noise is trained on."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from measuring import add_noise, read_rows, through_8_khz
from myna.audio.files import read_audio
from myna.base.arrays import Int16s
from myna.features.frontend import SAMPLE_RATE_HZ
from myna_tools.corpus.synthesis import FLITE_VOICES, synthesise

DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
MISSING_DRINKS = ["cappuccino", "latte", "iced mocha"]
BABBLERS = 8
NOISE_CLIP_SAMPLES = 5 * SAMPLE_RATE_HZ
# scripts/surroundings keeps these out of training.
NOISES = [
    "en-coffee/kitchen.flac",
    "noise-places/audio/coffee-shop.opus",
    "noise-places/audio/train.opus",
    "noise-events/audio/person-sneeze-*",
    "noise-music/audio/manolo*",
    "noise-music/audio/reno*",
]

Slots = dict[str, Any]


@dataclass(frozen=True)
class Condition:
    name: str
    grammar: Path
    peer_grammar: Path | None
    recordings: list[Int16s]
    labels: list[Slots] | None  # None when nothing in the grammar is said, and any result is a false accept
    lacking: str | None = None  # a slot whose value the grammar lacks: a result that polyphones it is no false accept


def word_grammar(folder: Path, words: list[str]) -> Path:
    path = folder / f"{len(words)}.gram"
    path.write_text(f"#JSGF V1.0;\ngrammar words;\npublic <say> = ({' | '.join(words)}) {{word}};\n")
    return path


def _babble(speech: list[Int16s]) -> Int16s:
    talkers = [np.concatenate([each / each.std() for each in speech[at::BABBLERS]]) for at in range(BABBLERS)]
    mixed = np.sum([each[: min(map(len, talkers))] for each in talkers], axis=0)
    return np.asarray(mixed / np.abs(mixed).max() * 30000, np.int16)


def _with_asides(orders: list[Int16s], scratch: Path) -> list[Int16s]:
    """A synthetic "um", "uh" or "hi" up to 0.8 s before each real order, or "please" or "thanks" just after it."""
    texts = ["um", "hi", "please", "uh", "hello", "thank you", "please"]
    spoken = synthesise([texts[at % 7].split() for at in range(21)], FLITE_VOICES[:3], scratch / "asides")
    joined = []
    for at, order in enumerate(orders):
        aside, loud = spoken[at % len(spoken)], np.flatnonzero(np.abs(order) > 0.15 * np.abs(order).max())
        said = aside.read() / np.abs(aside.read()).max() * 0.7 * np.abs(order).max()
        said = np.trim_zeros(np.where(np.abs(said) > 0.01 * np.abs(said).max(), said, 0))
        padded, after = (
            np.pad(order, 2 * SAMPLE_RATE_HZ, "reflect").astype(float),
            aside.words[0] in ("please", "thank"),
        )
        padded[: 2 * SAMPLE_RATE_HZ] = padded[-2 * SAMPLE_RATE_HZ :] = np.resize(order[:2400], 2 * SAMPLE_RATE_HZ)
        start = 2 * SAMPLE_RATE_HZ + (loud[-1] + 3000 if after else loud[0] - 2000 - at % 5 * 2700 - len(said))
        padded[start : start + len(said)] += said
        joined.append(np.clip(padded, -32768, 32767).astype(np.int16))
    return joined


def conditions(data: Path, scratch: Path) -> Iterator[Condition]:
    rows = {name: read_rows(data / f"en-{name}/test.tsv") for name in ("coffee", "other-speech", "wake", "commands")}
    audio = {name: [read_audio(row["path"]) for row in rows[name]] for name in rows}
    coffee = data / "en-coffee/coffee.yaml", data / "en-coffee/coffee.gram"
    orders = [json.loads(row["slots"]) for row in rows["coffee"]]
    yield Condition("en-coffee, clean", *coffee, audio["coffee"], orders)
    noises = {"kitchen": read_audio(data / "en-coffee/kitchen.flac"), "babble": _babble(audio["other-speech"])}
    for name, noise in noises.items():
        for snr_db in (6, 12, 18, 24):
            noisy = [add_noise(speech, noise, snr_db, seed) for seed, speech in enumerate(audio["coffee"])]
            yield Condition(f"en-coffee, {name} at {snr_db} dB", *coffee, noisy, orders)
    yield Condition("en-coffee, with asides", coffee[0], None, _with_asides(audio["coffee"], scratch), orders)

    words = [{"word": row["text"]} for row in rows["commands"]]
    commands, digits = (word_grammar(scratch, each) for each in (sorted({word["word"] for word in words}), DIGITS))
    narrow = list(map(through_8_khz, audio["commands"]))
    yield Condition("en-commands, 20 words", commands, commands, audio["commands"], words)
    yield Condition("en-commands, through 8 kHz", commands, commands, narrow, words)
    yield Condition("false accepts: en-other-speech, coffee", *coffee, audio["other-speech"], None)
    yield Condition("false accepts: en-wake, coffee", *coffee, audio["wake"], None)
    yield Condition("false accepts: en-other-speech, digits", digits, digits, audio["other-speech"], None)

    sounds = [read_audio(path) for pattern in NOISES for path in sorted(data.glob(pattern))]
    clips = [clip for each in sounds for clip in np.array_split(each, -(-len(each) // NOISE_CLIP_SAMPLES))]
    minutes = sum(map(len, clips)) / SAMPLE_RATE_HZ / 60
    for name, grammar in (("coffee", coffee[0]), ("digits", digits)):
        yield Condition(f"false accepts: {minutes:.1f} minutes of noise, {name}", grammar, None, clips, None)

    fewer = scratch / "fewer.yaml"
    fewer.write_text(re.sub(f"({'|'.join(MISSING_DRINKS)}), ", "", coffee[0].read_text()))
    asked = [
        each for each, order in zip(audio["coffee"], orders, strict=True) if order["coffeeDrink"] in MISSING_DRINKS
    ]
    yield Condition("silent swaps: a drink that the grammar lacks", fewer, None, asked, None, "coffeeDrink")
