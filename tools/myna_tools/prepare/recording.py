"""`myna-train record`: shows prompts, listens to each, checks it and keeps it."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import soundfile

from myna.base.arrays import Int16s
from myna.base.errors import DocumentError, GrammarError, MynaError
from myna.base.saving import replacing
from myna.base.text import join_words
from myna.features.frontend import BANDS, DB_PER_Q8, FRAME_SECONDS, HOP_SAMPLES, SAMPLE_RATE_HZ, Filterbank, Normaliser
from myna.grammar import read_source
from myna.grammar.automaton import Automaton
from myna.model.loading import language_code
from myna.model.number_words import NumberWords
from myna_tools.corpus.layouts import read_corpus
from myna_tools.corpus.transcripts import read_lines
from myna_tools.lang.language import describe
from myna_tools.prepare.importing import HEADER, manifest_line
from myna_tools.prepare.prompting import draw_prompts

MANIFEST = "recordings.tsv"
SPEECH_ABOVE_FLOOR_DB = 12
LEAST_SPEECH_FRAMES = 12
PAUSE_FRAMES = 100
KEPT_LEAD_FRAMES = 50
PATIENCE_SECONDS = 10
LONGEST_SECONDS = 30
FAINTEST_PEAK = 1000  # 30 dB below full scale
CLIPPED_SAMPLES = 8

Listen = Callable[[], Iterator[Int16s]]


def prompts_for(grammar: Path, speaker: str, repeats: int) -> list[list[str]]:
    """Needs no model, since the language may have none yet."""
    try:
        source = read_source(str(grammar))
        numbers = NumberWords(**describe(language_code(source.language)).get("numbers", {}))
        return draw_prompts(Automaton(source, numbers).word_graph(), speaker, repeats)
    except DocumentError as error:
        raise GrammarError(error.located_in(str(grammar))) from None


def hear_take(chunks: Iterator[Int16s]) -> tuple[Int16s, str]:
    """Up to the first long pause, and what is wrong with it, if anything."""
    filterbank, floor = Filterbank(), Normaliser(np.zeros(BANDS, np.int16))
    samples, loud = np.zeros(0, np.int16), np.zeros(0, np.bool_)
    for chunk in chunks:
        samples = np.concatenate([samples, chunk])
        loud = np.concatenate([loud, floor.push(filterbank.push(chunk))[1] * DB_PER_Q8 > SPEECH_ABOVE_FLOOR_DB])
        spoken = loud.sum() >= LEAST_SPEECH_FRAMES
        if spoken and not loud[-PAUSE_FRAMES:].any():
            break
        if len(loud) * FRAME_SECONDS > (LONGEST_SECONDS if spoken else PATIENCE_SECONDS):
            if spoken:
                return samples, "No pause came. Find a quieter place."
            break
    if loud.sum() < LEAST_SPEECH_FRAMES:
        return samples, "No speech stood out from the noise. Speak closer to the microphone; `myna doctor` checks it."
    samples = samples[max(0, int(loud.argmax()) - KEPT_LEAD_FRAMES) * HOP_SAMPLES :]
    magnitudes = np.abs(samples.astype(np.int32))
    if np.count_nonzero(magnitudes >= 32000) >= CLIPPED_SAMPLES:
        return samples, "That clipped. Move back, or turn the microphone down."
    return samples, "Too quiet. Move closer, or turn the microphone up." if magnitudes.max() < FAINTEST_PEAK else ""


def _keep(samples: Int16s, words: Sequence[str], speaker: str, folder: Path) -> None:
    """The audio is whole on the disk before the manifest names it."""
    (folder / "audio").mkdir(parents=True, exist_ok=True)
    number = 1 + max((int(path.stem) for path in (folder / "audio").glob("*.flac") if path.stem.isdecimal()), default=0)
    name = f"audio/{number:05}.flac"
    with (folder / name).open("xb") as file:
        soundfile.write(file, samples, SAMPLE_RATE_HZ, format="FLAC")
        file.flush()
        os.fsync(file.fileno())
    # Written anew, since an editor may have changed its encoding or taken its last line break.
    earlier = read_lines(folder / MANIFEST) if (folder / MANIFEST).exists() else HEADER.splitlines()
    with replacing(folder / MANIFEST) as manifest:
        manifest.write_text("\n".join([*earlier, manifest_line(name, words, speaker)]), encoding="utf-8")


def _ask(question: str) -> str:
    try:
        return input(question).strip().lower()
    except EOFError:
        return "q"


def record(prompts: Sequence[Sequence[str]], speaker: str, folder: Path, listen: Listen) -> None:
    """Prompts that this speaker has already recorded in the folder are passed over."""
    if not speaker[:1].isalnum() or not speaker.isprintable() or speaker != speaker.strip():
        raise MynaError("the speaker's name must start with a letter or a digit, and be on one line")
    earlier = read_corpus(folder / MANIFEST) if (folder / MANIFEST).exists() else []
    done = Counter(each.words for each in earlier if each.speaker == speaker)
    print("Press Enter, say the sentence, and pause. Type s to skip it, or q to stop; the same command goes on later.")
    for number, words in enumerate(prompts, 1):
        if done[tuple(words)] > 0:
            done[tuple(words)] -= 1
            continue
        while (answer := _ask(f"\n{number}/{len(prompts)}  {join_words(words)}  ")) not in ("s", "q"):
            with closing(listen()) as chunks:  # type: ignore[type-var]
                samples, fault = hear_take(chunks)
            if fault:
                print(fault)
            elif (answer := _ask("Enter keeps it; r records it again.  ")) != "r":
                _keep(samples, words, speaker, folder)
                break
        if answer == "q":
            return
    print(f"That is all. Train with: myna-train fit {folder} --language CODE -o MODEL")
