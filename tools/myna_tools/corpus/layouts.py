"""Reads speech corpora in their own layouts."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from myna.audio.files import read_audio
from myna.base.arrays import Int16s
from myna.base.errors import MynaError
from myna.base.manifests import read_manifest
from myna.base.text import split_words
from myna.features.frontend import SAMPLE_RATE_HZ

AUDIO_SUFFIXES = {".wav", ".flac", ".ogg", ".opus", ".mp3"}
LAYOUTS = "a TSV or CSV manifest, or a folder of Kaldi, LibriSpeech, Common Voice or OpenSLR 80 data"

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
    for line, row in read_manifest(manifest, ["path", "text"]):
        path = str(manifest.parent / row["path"].replace("\\", "/"))
        yield Utterance(path, tuple(transcribe(row)), row.get("speaker") or row["path"], f"{manifest}:{line}")


def _read_common_voice(table: Path, transcribe: Transcriber) -> Iterator[Utterance]:
    for line, row in read_manifest(table, ["client_id", "path", "sentence"]):
        words = tuple(transcribe({"text": row["sentence"]}))
        yield Utterance(str(table.parent / "clips" / row["path"]), words, row["client_id"][:16], f"{table}:{line}")


def _read_table(path: Path) -> dict[str, tuple[str, str]]:
    """Lines of an utterance's name and a value, as Kaldi, LibriSpeech and OpenSLR write them. Each gets its row."""
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    cells = ((number, [*line.split(maxsplit=1), ""]) for number, line in enumerate(lines, 1) if line.strip())
    return {name: (value.strip(), f"{path}:{number}") for number, (name, value, *_) in cells}


def _read_openslr(index: Path, transcribe: Transcriber) -> Iterator[Utterance]:
    for name, (text, row) in _read_table(index).items():
        yield Utterance(
            str(index.parent / f"{name}.wav"), tuple(transcribe({"text": text})), name.rpartition("_")[0], row
        )


def _read_librispeech(transcript: Path, transcribe: Transcriber) -> Iterator[Utterance]:
    for name, (text, row) in _read_table(transcript).items():
        audio = transcript.with_name(f"{name}.flac")
        if audio.exists():  # a part of the corpus may come with whole chapters' transcripts
            yield Utterance(str(audio), tuple(transcribe({"text": text})), "librispeech-" + name.split("-")[0], row)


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
    for name, (text, row) in _read_table(folder / "text").items():
        recording, seconds = segments.get(name, (name, ()))
        if recording not in recordings:
            raise MynaError(f"{row}: {recording} is not in wav.scp")
        audio, audio_row = recordings[recording]
        if audio.endswith("|"):
            raise MynaError(f"{audio_row}: commands are not run; give the path of an audio file")
        # Kaldi's paths start from wherever its recipe ran, which is at or above the data folder.
        root = next((each for each in (folder, *folder.absolute().parents) if (each / audio).exists()), folder)
        speaker = f"{folder.absolute().parent.name}-{speakers.get(name, [name])[0]}"
        yield Utterance(str(root / audio), tuple(transcribe({"text": text})), speaker, row, seconds)


READERS = {
    "[!.]*.trans.txt": _read_librispeech,
    "wav.scp": _read_kaldi,
    "validated.tsv": _read_common_voice,
    "line_index*.tsv": _read_openslr,
    "recordings.tsv": _read_manifest,  # from `record`
}


def read_corpus(source: Path, transcribe: Transcriber = words_of_text) -> list[Utterance]:
    """A file is a manifest, unless it has the name or the place of a corpus's own table."""
    if source.is_dir():
        tables = [(read, path) for pattern, read in READERS.items() for path in sorted(source.rglob(pattern))]
    else:
        usual = _read_common_voice if _is_common_voice(source) else _read_manifest
        tables = [(next((read for pattern, read in READERS.items() if source.match(pattern)), usual), source)]
    utterances = [each for read, path in tables for each in read(path, transcribe)]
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
