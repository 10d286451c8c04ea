"""The conditions that settings are chosen on: speakers split off the training corpora, which training never hears."""

import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from kiosk_conditions import (
    DIGITS,
    TRAINED_COMMANDS,
    Case,
    Condition,
    babble,
    changed,
    clipped,
    codes,
    digit_strings,
    in_noise,
    in_room,
    lone_words,
    noise_clips,
    unsaid,
    word_grammar,
)
from measuring import read_rows, through_8_khz
from myna.audio.files import read_audio
from myna.model.loading import load_model

ROOM = "noise-rooms/audio/tall-coffee-shop-lobby.flac"
NEAR_RIVALS = {
    "signal": ["single", "sickle", "seagull"],
    "process": ["progress", "protest", "princess"],
    "print": ["point", "paint", "plant"],
    "project": ["protect", "product", "reject"],
}
SENTENCES, LONGEST_SENTENCE, VALUES = 160, 12, 12


def _sentences(manifest: Path, scratch: Path) -> tuple[Path, Path, list[Case]]:
    """Read sentences stand in for orders: their two longest words are slots. The second grammar lacks one value."""
    rows, chance = read_rows(manifest), random.Random(0)
    known = load_model("en").look_up({word for row in rows for word in row["text"].split()})
    texts = {row["text"]: row for row in rows if 4 <= len(row["text"].split()) <= LONGEST_SENTENCE}
    usable = [row for text, row in texts.items() if known.keys() >= set(text.split())][:SENTENCES]
    values = sorted(word for word in known if len(word) > 3)
    whole, lacking, cases = list[str](), list[str](), []
    for row in usable:
        words = row["text"].split()
        longest = sorted(range(len(words)), key=lambda at: -len(words[at]))[:2]
        cases.append((read_audio(row["path"]), [{f"slot{number}": words[at] for number, at in enumerate(longest)}]))
        for templates, missing in ((whole, None), (lacking, chance.choice(longest))):
            parts = list(words)
            for number, at in enumerate(longest):
                rivals = [each for each in chance.sample(values, VALUES) if known[each] != known[words[at]]]
                parts[at] = f"({' | '.join(rivals + [words[at]] * (at != missing))}) {{slot{number}}}"
            templates.append(" ".join(parts))
    paths = scratch / "sentences.gram", scratch / "lacking.gram"
    for path, templates in zip(paths, (whole, lacking), strict=True):
        path.write_text(f"#JSGF V1.0;\ngrammar read;\npublic <say> = {' | '.join(templates)};\n")
    return *paths, cases


def development_conditions(data: Path, corpora: Path, scratch: Path) -> Iterator[Condition]:
    lists = corpora / "lists"
    whole, lacking, sentences = _sentences(lists / "dev-common-voice.tsv", scratch)
    crowd, room = babble([speech for speech, _ in lone_words(lists / "dev-an4.tsv")]), read_audio(data / ROOM)
    yield Condition("sentences", whole, sentences.copy, whole)
    yield Condition("sentences, babble at 9 dB", whole, partial(in_noise, sentences, crowd, 9), whole)
    yield Condition("sentences, room", whole, partial(changed, sentences, partial(in_room, room)), whole)
    yield Condition("sentences, clipped by 20 dB", whole, partial(changed, sentences, clipped), whole)
    yield Condition("sentences with a value that the grammar lacks", lacking, unsaid(sentences).copy, lacking)

    words, digits = lone_words(lists / "dev-commands.tsv"), word_grammar(scratch, "digits", DIGITS)
    commands = word_grammar(scratch, "commands", [*TRAINED_COMMANDS, *DIGITS])
    yield Condition("commands", commands, words.copy, commands)
    yield Condition("commands, 8 kHz", commands, partial(changed, words, through_8_khz), commands)
    accented = lone_words(lists / "dev-dsp.tsv", NEAR_RIVALS.__contains__)
    rivals = word_grammar(scratch, "rivals", [each for word, near in NEAR_RIVALS.items() for each in (word, *near)])
    yield Condition("accented words that training lacks, with near rivals", rivals, accented.copy, rivals)
    yield Condition("other words, against ten digits", digits, unsaid(words + accented).copy, digits)
    strings = digit_strings(lists / "dev-an4.tsv")
    yield from codes(strings, scratch)
    roosters = noise_clips([read_audio(path) for path in sorted(corpora.glob("ESC-10/009*/*.ogg"))])
    yield Condition("noises, against ten digits", digits, roosters.copy, digits)
