"""`myna-train import`: checks corpora and lists them in two manifests that share no speaker."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

import soundfile

from myna.base.errors import MynaError
from myna.base.text import join_words
from myna.features.frontend import SAMPLE_RATE_HZ
from myna_tools.common.parallel import parallel_map
from myna_tools.corpus.layouts import Utterance
from myna_tools.corpus.speakers import speakers_to_set_aside
from myna_tools.lang.language import Language
from myna_tools.prepare.faults import Faults, inspect

log = logging.getLogger(__name__)

HEADER = "path\ttext\tspeaker\n"


def manifest_line(path: str, words: Sequence[str], speaker: str) -> str:
    """A cell that a spreadsheet would run as a formula gets a harmless start."""
    if set(path + speaker) & set("\t\r\n"):
        raise MynaError(f"{path!r}: a manifest cannot hold a tab or a line break in a path or a speaker")
    cells = zip([path, join_words(words), speaker], ["./", "'", "_"], strict=True)
    return "\t".join(start + cell if cell.startswith(("=", "+", "-", "@")) else cell for cell, start in cells) + "\n"


def _own_file(utterance: Utterance, number: int, folder: Path) -> Path:
    if not utterance.seconds:
        return Path(utterance.path)
    (folder / "segments").mkdir(exist_ok=True)
    soundfile.write(path := folder / "segments" / f"{number}.flac", utterance.read(), SAMPLE_RATE_HZ)
    return path


def import_corpus(utterances: Sequence[Utterance], language: Language, folder: Path, test_share: float) -> int:
    """Returns the number of recordings that could not be read."""
    for name in ("train.tsv", "test.tsv"):
        if (folder / name).exists():
            raise MynaError(f"{folder / name} exists; delete it or give another folder")
    faults = Faults()
    inspections = parallel_map(lambda each: inspect(each, language)[1], utterances, "checking")
    sound = [each for each, found in zip(utterances, inspections, strict=True) if faults.admit(each, found)]
    faults.conclude()
    tested = speakers_to_set_aside([each.speaker for each in sound], test_share)
    if test_share and not tested:
        log.warning("no speaker can be spared for testing; record someone else to learn how well a model does")
    folder.mkdir(parents=True, exist_ok=True)
    lines: dict[str, list[str]] = {"train.tsv": [], "test.tsv": []}
    for number, each in enumerate(sound):
        path = os.path.relpath(_own_file(each, number, folder).resolve(), folder.resolve())
        lines["test.tsv" if each.speaker in tested else "train.tsv"].append(
            manifest_line(path, each.words, each.speaker)
        )
    for name, rows in lines.items():
        if rows:
            (folder / name).write_text(HEADER + "".join(rows), encoding="utf-8")
            log.info("wrote %d rows to %s", len(rows), folder / name)
    return faults.unreadable
