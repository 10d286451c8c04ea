"""The recordings and grammars that a kiosk is tested on. None of this speech, noise or room is trained on."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.signal import fftconvolve

from measuring import add_noise, read_rows, through_8_khz
from myna import Recognizer
from myna.audio.files import read_audio
from myna.base.arrays import Int16s
from myna.features.frontend import SAMPLE_RATE_HZ
from myna.recognition.results import NoSpeech, TimedWord
from myna_tools.corpus.synthesis import FLITE_VOICES, synthesise

TICKETS = Path(__file__).parent.parent / "examples/tickets.yaml"
DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
TRAINED_COMMANDS = ["down", "go", "left", "no", "right", "stop", "up", "yes"]  # other voices said these in training
NEAR_RIVALS = {
    "computer": ["commuter", "compute", "composer", "conductor", "container", "recruiter", "computing"],
    "jarvis": ["harvest", "service", "travis", "nervous", "jargon", "garbage", "jar"],
}
MISSING_DRINKS = ["cappuccino", "latte", "iced mocha"]
BABBLERS = 8
NOISE_CLIP_SAMPLES = 5 * SAMPLE_RATE_HZ
# scripts/surroundings keeps these out of training.
FAR_ROOM = "noise-rooms/audio/arroyo-house-living-room-far-a.flac"
NOISES = [
    "en-coffee/kitchen.flac",
    "noise-places/audio/coffee-shop.opus",
    "noise-places/audio/train.opus",
    "noise-events/audio/person-sneeze-*",
    "noise-music/audio/manolo*",
    "noise-music/audio/reno*",
]

type Slots = dict[str, Any]
type Case = tuple[Int16s, list[Slots]]  # a recording, and the meanings said in it, of which there may be none


@dataclass(frozen=True)
class Condition:
    name: str
    grammar: Path
    cases: Callable[[], Sequence[Case]]
    peer_grammar: Path | None = None
    # The first `ok` result is scored, as Picovoice's benchmark has it, or else all that no later one replaces.
    first_only: bool = True


def word_grammar(folder: Path, name: str, words: Sequence[str], count: int = 1) -> Path:
    path, choice = folder / f"{name}.gram", f"({' | '.join(words)})"
    path.write_text(f"#JSGF V1.0;\ngrammar words;\npublic <say> = ({' '.join([choice] * count)}) {{word}};\n")
    return path


def babble(speech: Sequence[Int16s]) -> Int16s:
    talkers = [np.concatenate([each / each.std() for each in speech[at::BABBLERS]]) for at in range(BABBLERS)]
    mixed = np.sum([each[: min(map(len, talkers))] for each in talkers], axis=0)
    return np.asarray(mixed / np.abs(mixed).max() * 30000, np.int16)


def in_noise(cases: Sequence[Case], noise: Int16s, snr_db: float) -> list[Case]:
    return [(add_noise(speech, noise, snr_db, seed), said) for seed, (speech, said) in enumerate(cases)]


def changed(cases: Sequence[Case], change: Callable[[Int16s], Int16s]) -> list[Case]:
    return [(change(speech), said) for speech, said in cases]


def unsaid(cases: Sequence[Case]) -> list[Case]:
    return [(speech, []) for speech, _ in cases]


def in_room(room: Int16s, speech: Int16s) -> Int16s:
    heard = fftconvolve(speech.astype(np.float32), room.astype(np.float32))[: len(speech) + SAMPLE_RATE_HZ // 2]
    return np.asarray(heard / np.abs(heard).max() * 16384, np.int16)


def clipped(speech: Int16s) -> Int16s:
    """By 20 dB."""
    return np.clip(speech * (327670 / np.abs(speech.astype(int)).max()), -32767, 32767).astype(np.int16)


def _at(seconds: float) -> int:
    return round(seconds * SAMPLE_RATE_HZ)


def _room_tone(order: Int16s, seconds: float) -> Int16s:
    return np.resize(np.concatenate([order[-2400:], order[:-2401:-1]]), _at(seconds))


def _as_loud(other: Int16s, order: Int16s) -> Int16s:
    """From its first loud sample."""
    scaled = other * (0.9 * np.abs(order.astype(int)).max() / np.abs(other.astype(int)).max())
    return scaled[max(0, int(np.argmax(np.abs(scaled) > 0.1 * np.abs(scaled).max())) - 800) :].astype(np.int16)


def _followed(order: Int16s, words: list[TimedWord], seconds: float, other: Int16s) -> Int16s:
    end = _at(words[-1].end + 0.1)
    return np.concatenate(
        [order[:end], _room_tone(order, seconds - 0.15), _as_loud(other, order), _room_tone(order, 2)]
    )


def _synthesised(texts: list[str], folder: Path) -> list[Int16s]:
    return [each.read() for each in synthesise([text.split() for text in texts * 3], FLITE_VOICES[:3], folder)]


def _turns(orders: Sequence[Case], others: Sequence[Case], coffee: Path, scratch: Path) -> Iterator[Condition]:
    @cache
    def timed() -> list[tuple[Int16s, list[Slots], list[TimedWord]]]:
        """Where the words are comes from Myna's best guess at the clean order."""
        recognizer = Recognizer(coffee, threshold=0)
        return [
            (order, said, max(guesses, key=len))
            for order, said in orders
            if (guesses := [each.words for each in recognizer.recognize(order) if not isinstance(each, NoSpeech)])
        ]

    def paused() -> list[Case]:
        cuts = (
            (order, said, _at(word.start)) for order, said, words in timed() for word in words if word.word == "with"
        )
        return [(np.concatenate([order[:cut], _room_tone(order, 1.5), order[cut:]]), said) for order, said, cut in cuts]

    def chatter() -> list[Case]:
        return [
            (_followed(order, words, 1, others[at % len(others)][0]), said)
            for at, (order, said, words) in enumerate(timed())
        ]

    def pairs() -> list[Case]:
        return [
            (_followed(order, words, 1, second[max(0, _at(later[0].start - 0.1)) :]), said + also)
            for (order, said, words), (second, also, later) in zip(timed()[::2], timed()[1::2], strict=False)
        ]

    def with_phrases(texts: list[str], seconds: list[float], kept: bool) -> list[Case]:
        phrases = _synthesised(texts, scratch / texts[0])
        return [
            (
                _followed(order, words, seconds[at // len(phrases) % len(seconds)], phrases[at % len(phrases)]),
                said * kept,
            )
            for at, (order, said, words) in enumerate(timed())
        ]

    def greeted() -> list[Case]:
        phrases = _synthesised(["um", "hi", "uh", "hello"], scratch / "greetings")
        return [
            (
                np.concatenate([_as_loud(phrases[at % 12], order), order[max(0, _at(words[0].start - at % 5 / 8)) :]]),
                said,
            )
            for at, (order, said, words) in enumerate(timed())
        ]

    def cut_off() -> list[Case]:
        return [(order[_at(words[0].start + 0.4) :], said) for order, said, words in timed()]

    yield Condition("orders, first 0.4 s cut off", coffee, cut_off)
    yield Condition('orders, after a synthetic "um" or "hi"', coffee, greeted)
    turns: dict[str, Callable[[], list[Case]]] = {
        'then a synthetic "please" or "thanks"': partial(with_phrases, ["please", "thank you"], [0.2, 0.8], True),
        'a pause of 1.5 s before "with"': paused,
        "other speech 1 s after": chatter,
        "two orders 1 s apart": pairs,
        "then a synthetic retraction": partial(
            with_phrases, ["no wait", "without milk", "sorry not that", "cancel that"], [0.3, 1, 2], False
        ),
    }
    for name, cases in turns.items():
        yield Condition(f"turns, {name}", coffee, cases, first_only=False)


def codes(strings: Sequence[tuple[Int16s, list[str]]], scratch: Path) -> Iterator[Condition]:
    """Strings of digits, against a code of their own length and against those one longer and one shorter."""
    for length in sorted({len(words) + more for _, words in strings for more in (-1, 0, 1)} - {0}):
        grammar = word_grammar(scratch, f"code-{length}", [*DIGITS, "oh"], length)
        right = [(speech, [{"word": " ".join(words)}]) for speech, words in strings if len(words) == length]
        wrong: list[Case] = [(speech, []) for speech, words in strings if abs(len(words) - length) == 1]
        yield Condition("codes of the right length", grammar, right.copy, grammar)
        yield Condition("codes one digit too long or short", grammar, wrong.copy, grammar)


def digit_strings(manifest: Path) -> list[tuple[Int16s, list[str]]]:
    said = ((row["path"], row["text"].split()) for row in read_rows(manifest))
    return [(read_audio(path), words) for path, words in said if len(words) > 2 and set(words) <= {*DIGITS, "oh"}]


def lone_words(manifest: Path, keep: Callable[[str], bool] = bool) -> list[Case]:
    return [(read_audio(row["path"]), [{"word": row["text"]}]) for row in read_rows(manifest) if keep(row["text"])]


def noise_clips(sounds: Sequence[Int16s]) -> list[Case]:
    return [(clip, []) for each in sounds for clip in np.array_split(each, -(-len(each) // NOISE_CLIP_SAMPLES))]


def conditions(data: Path, scratch: Path) -> Iterator[Condition]:
    """Conditions of one name are counted together."""
    coffee, peers = data / "en-coffee/coffee.yaml", data / "en-coffee/coffee.gram"
    orders = [(read_audio(row["path"]), [json.loads(row["slots"])]) for row in read_rows(data / "en-coffee/test.tsv")]
    others = unsaid(lone_words(data / "en-other-speech/test.tsv"))
    yield Condition("orders, clean", coffee, orders.copy, peers)
    for name, noise in {
        "kitchen": read_audio(data / "en-coffee/kitchen.flac"),
        "cafe": read_audio(data / "noise-places/audio/coffee-shop.opus"),
        "babble": babble([speech for speech, _ in others]),
    }.items():
        for snr_db in (6, 12) if name == "babble" else (6, 12, 18, 24):
            yield Condition(f"orders, {name} at {snr_db} dB", coffee, partial(in_noise, orders, noise, snr_db), peers)
    yield Condition(
        "orders, far room", coffee, partial(changed, orders, partial(in_room, read_audio(data / FAR_ROOM))), peers
    )
    yield Condition("orders, clipped by 20 dB", coffee, partial(changed, orders, clipped), peers)

    manifest = data / "en-commands/test.tsv"
    commands = word_grammar(scratch, "commands", sorted({row["text"] for row in read_rows(manifest)}))
    digits, phrases = word_grammar(scratch, "digits", DIGITS), lone_words(data / "en-wake/test.tsv")
    for name, trained in (("8 words that training has alone", True), ("12 that it does not", False)):
        words = lone_words(manifest, lambda word, trained=trained: (word in TRAINED_COMMANDS) == trained)  # type: ignore[misc]
        yield Condition(f"20 commands, {name}", commands, words.copy, commands)
        yield Condition(f"20 commands, {name}, 8 kHz", commands, partial(changed, words, through_8_khz), commands)
    spoken_digits = lone_words(manifest, DIGITS.__contains__)
    yield Condition("ten digits, 8 kHz", digits, partial(changed, spoken_digits, through_8_khz), digits)
    rivals = word_grammar(scratch, "rivals", [each for word, near in NEAR_RIVALS.items() for each in (word, *near)])
    yield Condition("two names among 14 near rivals", rivals, phrases.copy, rivals)
    yield from codes(digit_strings(data / "en-an4/test.tsv"), scratch)

    fewer = [scratch / f"fewer{each.suffix}" for each in (coffee, peers)]
    for whole, path in zip((coffee, peers), fewer, strict=True):
        path.write_text(re.sub(rf"({'|'.join(MISSING_DRINKS)})(, | \| )", "", whole.read_text()))
    off_menu = unsaid([case for case in orders if case[1][0]["coffeeDrink"] in MISSING_DRINKS])
    yield Condition("orders for a drink that is off the menu", fewer[0], off_menu.copy, fewer[1])
    other_words = unsaid(lone_words(manifest, lambda word: word not in DIGITS))
    yield Condition("other words, against ten digits", digits, other_words.copy, digits)
    not_answers = unsaid(lone_words(manifest, lambda word: word not in ("yes", "no")))
    yield Condition("other words, against tickets.yaml", TICKETS, not_answers.copy)
    yield Condition("other speech, against coffee", coffee, (others + unsaid(phrases)).copy, peers)
    yield Condition("other speech, against ten digits", digits, (others + unsaid(phrases)).copy, digits)
    noises = noise_clips([read_audio(path) for pattern in NOISES for path in sorted(data.glob(pattern))])
    yield Condition("noises, against coffee", coffee, noises.copy, peers)
    yield Condition("noises, against ten digits", digits, noises.copy, digits)
    yield from _turns(orders, others, coffee, scratch)
