"""Reads speech corpora in their own layouts."""

import logging
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from myna.audio.files import read_audio
from myna.base.arrays import Int16s
from myna.base.errors import MynaError
from myna.base.manifests import stream_manifest
from myna.base.text import split_words
from myna.features.frontend import SAMPLE_RATE_HZ
from myna_tools.corpus.transcripts import read_lines, without_tags

log = logging.getLogger(__name__)

AUDIO_SUFFIXES = {".wav", ".flac", ".ogg", ".opus", ".mp3", ".m4a", ".aac", ".webm"}
LAYOUTS = "a TSV or CSV manifest, or a folder of Kaldi, LibriSpeech, Common Voice or OpenSLR 80 data"

_COPIES = re.compile(r"\..+|split\d+(utt|reco)?")  # hidden folders such as .backup, and Kaldi's shares for each job
_read_recording = lru_cache(1)(read_audio)  # Kaldi's segments come one after another from a long recording


@dataclass(frozen=True)
class Utterance:
    path: str
    words: tuple[str, ...]
    speaker: str
    row: str = field(default="", compare=False)  # the file and line that list it
    seconds: tuple[float, ...] = ()  # its start and end, if it is only a part of the recording

    def read(self) -> Int16s:
        if not self.seconds:
            return read_audio(self.path)
        start, end = (round(each * SAMPLE_RATE_HZ) for each in self.seconds)
        return _read_recording(self.path)[start : end if end >= 0 else None]


Transcriber = Callable[[Mapping[str, str]], list[str]]


def words_of_text(row: Mapping[str, str]) -> list[str]:
    return split_words(row["text"])


def _read_manifest(manifest: Path, transcribe: Transcriber) -> Iterator[Utterance]:
    for line, row in stream_manifest(manifest, ["path", "text"], ["speaker", "pinyin", "surface_tones"]):
        path = str(manifest.parent / row["path"].replace("\\", "/"))
        words = transcribe(row | {column: without_tags(row[column]) for column in row.keys() & {"text", "pinyin"}})
        yield Utterance(path, tuple(words), row.get("speaker") or row["path"], f"{manifest}:{line}")


def _read_common_voice(table: Path, transcribe: Transcriber) -> Iterator[Utterance]:
    for line, row in stream_manifest(table, ["client_id", "path", "sentence"]):
        words = tuple(transcribe({"text": row["sentence"]}))
        yield Utterance(str(table.parent / "clips" / row["path"]), words, row["client_id"][:16], f"{table}:{line}")


def _read_table(path: Path) -> dict[str, tuple[str, str]]:
    """Lines of an utterance's name and a value, as Kaldi, LibriSpeech and OpenSLR write them. Each gets its row."""
    lines = read_lines(path)
    cells = ((number, [*line.split(maxsplit=1), ""]) for number, line in enumerate(lines, 1) if line.strip())
    return {name: (value.strip(), f"{path}:{number}") for number, (name, value, *_) in cells}


def _read_transcripts(path: Path, transcribe: Transcriber) -> Iterator[tuple[str, tuple[str, ...], str]]:
    """The name, the words and the row of each utterance."""
    for name, (text, row) in _read_table(path).items():
        yield name, tuple(transcribe({"text": without_tags(text)})), row


def _read_openslr(index: Path, transcribe: Transcriber) -> Iterator[Utterance]:
    for name, words, row in _read_transcripts(index, transcribe):
        yield Utterance(str(index.parent / f"{name}.wav"), words, name.rpartition("_")[0], row)


def _read_librispeech(transcript: Path, transcribe: Transcriber) -> Iterator[Utterance]:
    for name, words, row in _read_transcripts(transcript, transcribe):
        audio = transcript.with_name(f"{name}.flac")
        if audio.exists():  # a part of the corpus may come with whole chapters' transcripts
            yield Utterance(str(audio), words, "librispeech-" + name.split("-")[0], row)


def _kaldi_segments(folder: Path) -> dict[str, tuple[str, tuple[float, ...]]]:
    segments: dict[str, tuple[str, tuple[float, ...]]] = {}
    for name, (value, row) in _read_table(folder / "segments").items():
        try:
            recording, start, end = value.split()
            segments[name] = recording, (float(start), float(end))
        except ValueError:
            raise MynaError(f"{row}: expected an utterance, a recording, and its start and end in seconds") from None
    return segments


def _read_kaldi(scp: Path, transcribe: Transcriber) -> Iterator[Utterance]:
    folder, recordings = scp.parent, _read_table(scp)
    speakers = _read_table(folder / "utt2spk") if (folder / "utt2spk").exists() else {}
    segments = _kaldi_segments(folder) if (folder / "segments").exists() else {}
    for name, words, row in _read_transcripts(folder / "text", transcribe):
        recording, seconds = segments.get(name, (name, ()))
        if recording not in recordings:
            raise MynaError(f"{row}: {recording} is not in wav.scp")
        audio, audio_row = recordings[recording]
        if audio.endswith("|"):
            raise MynaError(f"{audio_row}: commands are not run; give the path of an audio file")
        # Kaldi's paths start from wherever its recipe ran, which is at or above the data folder.
        root = next((each for each in (folder, *folder.absolute().parents) if (each / audio).exists()), folder)
        speaker = f"{folder.absolute().parent.name}-{speakers.get(name, [name])[0]}"
        yield Utterance(str(root / audio), words, speaker, row, seconds)


READERS = {
    "[!.]*.trans.txt": _read_librispeech,
    "wav.scp": _read_kaldi,
    "validated.tsv": _read_common_voice,
    "line_index*.tsv": _read_openslr,
    "recordings.tsv": _read_manifest,  # from `record`
}


def _find_tables(folder: Path, pattern: str) -> Iterator[Path]:
    for path in sorted(folder.rglob(pattern)):
        if any(map(_COPIES.fullmatch, path.parent.relative_to(folder).parts)):
            continue
        if path.name == "wav.scp" and path.parent != folder and not path.with_name("text").exists():
            log.warning("%s: passed over, since it has no file named text beside it", path)
        else:
            yield path


def read_corpus(source: Path, transcribe: Transcriber = words_of_text) -> list[Utterance]:
    """A file is a manifest, unless it has the name or the place of a corpus's own table."""
    if source.is_dir():
        tables = [(read, path) for pattern, read in READERS.items() for path in _find_tables(source, pattern)]
    else:
        usual = _read_common_voice if _is_common_voice(source) else _read_manifest
        tables = [(next((read for pattern, read in READERS.items() if source.match(pattern)), usual), source)]
    utterances: list[Utterance] = []
    seen: set[Utterance] = set()
    for read, path in tables:  # Kaldi's recipes leave copies and subsets of a table, such as train_hires and train_10k
        utterances += (new := [each for each in read(path, transcribe) if each not in seen])
        seen.update(new)
    if not utterances:
        raise MynaError(f"{source}: found no speech; give {LAYOUTS}")
    return utterances


def _is_common_voice(table: Path) -> bool:
    with table.open("rb") as file:
        return b"client_id\tpath" in file.read(20)


def find_audio(source: Path) -> list[Path]:
    """The file itself, or the audio files under a folder."""
    found = [source] if source.is_file() else [p for p in source.rglob("[!.]*") if p.suffix.lower() in AUDIO_SUFFIXES]
    if not found:
        raise MynaError(f"{source}: found no audio files")
    return sorted(found)
