"""Reads speech corpora in their own layouts."""

import logging
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from myna.errors import MynaError
from myna.manifests import read_manifest
from myna.text import split_words

log = logging.getLogger(__name__)

AUDIO_SUFFIXES = {".wav", ".flac", ".ogg", ".opus", ".mp3"}


@dataclass(frozen=True)
class Utterance:
    path: str
    words: tuple[str, ...]
    speaker: str


Transcriber = Callable[[Mapping[str, str]], list[str]]


def words_of_text(row: Mapping[str, str]) -> list[str]:
    return split_words(row["text"])


def _read_manifest(manifest: Path, transcribe: Transcriber) -> Iterator[Utterance]:
    for _, row in read_manifest(manifest, ["path", "text"]):
        yield Utterance(str(manifest.parent / row["path"]), tuple(transcribe(row)), row.get("speaker") or row["path"])


def _read_table(path: Path) -> dict[str, str]:
    """Lines of an utterance's name and a value, as both Kaldi and LibriSpeech write them."""
    pairs = (line.split(maxsplit=1) for line in path.read_text(encoding="utf-8-sig").splitlines())
    return {pair[0]: pair[1].strip() for pair in pairs if len(pair) == 2}


def _read_librispeech(transcript: Path) -> Iterator[Utterance]:
    for name, text in _read_table(transcript).items():
        audio = transcript.with_name(f"{name}.flac")
        if audio.exists():  # a part of the corpus may come with whole chapters' transcripts
            yield Utterance(str(audio), tuple(split_words(text)), "librispeech-" + name.split("-")[0])


def _read_kaldi(folder: Path, root: Path) -> Iterator[Utterance]:
    texts, speakers = _read_table(folder / "text"), _read_table(folder / "utt2spk")
    for name, audio in _read_table(folder / "wav.scp").items():
        if name not in texts or name not in speakers:
            raise MynaError(f"{folder}: {name} is in wav.scp but not in both text and utt2spk")
        yield Utterance(str(root / audio), tuple(split_words(texts[name])), f"{root.name}-{speakers[name]}")


def read_corpus(source: Path, transcribe: Transcriber = words_of_text) -> list[Utterance]:
    """Takes a TSV manifest, or a folder that holds LibriSpeech chapters or Kaldi data folders."""
    if source.is_file():
        utterances = list(_read_manifest(source, transcribe))
    else:
        utterances = [each for path in sorted(source.rglob("[!.]*.trans.txt")) for each in _read_librispeech(path)]
        utterances += [each for path in sorted(source.rglob("wav.scp")) for each in _read_kaldi(path.parent, source)]
    if not utterances:
        raise MynaError(f"{source}: found no speech; give a TSV manifest, a LibriSpeech folder or a Kaldi folder")
    if wordless := [each.path for each in utterances if not each.words]:
        log.warning("%s: left out %d recordings with no readable words, such as %s", source, len(wordless), wordless[0])
    return [each for each in utterances if each.words]


def find_audio(source: Path) -> list[Path]:
    """The file itself, or the audio files under a folder."""
    found = [source] if source.is_file() else [p for p in source.rglob("[!.]*") if p.suffix.lower() in AUDIO_SUFFIXES]
    if not found:
        raise MynaError(f"{source}: found no audio files")
    return sorted(found)
