"""Aligns the training speech and measures its tracks, as recorded and in other voices and surroundings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray

from myna.audio.files import read_audio
from myna.base.arrays import Floats, Int16s
from myna.base.errors import MynaError
from myna.base.manifests import read_manifest
from myna.features.frontend import HOP_SAMPLES, SAMPLE_RATE_HZ, log_mel
from myna.features.pitch import pitch
from myna.mandarin.sandhi import expected_tones
from myna.model.acoustic_model import Model
from myna.tones.classifier import DESCRIPTION, TONES
from myna.tones.segmenting import LONGEST_SECONDS, Segmenter
from myna.tones.tracks import measure_tracks
from myna_tools.augment.augmenter import FOR_TONES, Augmenter
from myna_tools.common.parallel import parallel_map
from myna_tools.corpus.speakers import speakers_to_set_aside
from myna_tools.lang.pinyin import common_syllables, prompt_reader, row_prompt
from myna_tools.prepare.storing import SET_ASIDE_SHARE

MARGIN_FRAMES = 35
NEUTRAL_PRIOR_SYLLABLES = 20
COPIES = 4  # of each recording; the first is as recorded
MOST_REALIGNED_SECONDS = 2  # longer recordings keep their first alignment in every copy, which saves most of the time


@dataclass(frozen=True)
class Recording:
    path: Path
    speaker: str
    syllables: list[str]
    tones: list[list[int]]  # for each syllable, those that it may have been said with; none if it was said wrongly

    def rated(self, ratings: Sequence[str]) -> Recording:
        """Forgets the tones of the syllables that are rated 0."""
        return replace(
            self, tones=[[] if rating == "0" else each for each, rating in zip(self.tones, ratings, strict=True)]
        )


def read_recordings(manifest: Path) -> list[Recording]:
    """Tones come from the column surface_tones, or else from the prompt by the rules of sandhi.

    The column tone_correct may rate each syllable, 1 for right and 0 for wrong.
    """
    recordings = []
    for line, row in read_manifest(
        manifest, ["path"], optional=["pinyin", "text", "speaker", "surface_tones", "tone_correct"]
    ):
        if not row.keys() & {"pinyin", "text"}:
            raise MynaError(f"{manifest}: it needs a column pinyin or text")
        prompt, labels = row_prompt(row), row.get("surface_tones", "").split()
        tones = [[int(label)] for label in labels if label in tuple("12345")] or expected_tones(
            prompt, prompt_reader().look_up
        )
        if prompt and len(tones) == len(prompt) and all(tones):
            ratings = row.get("tone_correct", "").split() or ["1"] * len(tones)
            if len(ratings) != len(tones) or set(ratings) - {"0", "1"}:
                raise MynaError(f"{manifest}:{line}: tone_correct needs a 1 or a 0 for each of {len(tones)} syllables")
            speaker = row.get("speaker") or row["path"]
            recording = Recording(manifest.parent / row["path"], speaker, [each.pinyin for each in prompt], tones)
            recordings.append(recording.rated(ratings))
    return recordings


def write_description(folder: Path, described: dict[str, Any]) -> None:
    text = yaml.safe_dump(described, sort_keys=False, default_flow_style=None, width=116)
    (folder / DESCRIPTION).write_text(text, encoding="utf-8")


def measure_corpus(
    recordings: Sequence[Recording], model: Model, noises: Sequence[Path], rooms: Sequence[Path]
) -> dict[str, Any]:
    """`tracks`; `spellings` and their `neutral_shares`; and arrays with a row for each syllable of each copy."""
    talk = np.concatenate([read_audio(each.path) for each in recordings[:: len(recordings) // 150 + 1]])
    # Samples are distorted, so that the classifier meets the pitch tracker's real mistakes.
    augmenter = Augmenter(list(map(read_audio, noises)), list(map(read_audio, rooms)), talk, FOR_TONES)
    segmenter = cache(lambda: Segmenter(model, common_syllables()))

    def align(log_mel_q8: Int16s, syllables: list[str]) -> Floats | None:
        """Rows of start, end, the syllable's fit and the whole's."""
        aligned = segmenter().align(segmenter().score(log_mel_q8), syllables, len(log_mel_q8))
        if aligned is None:
            return None
        return np.array([(each.start, each.end, each.fit, aligned.fit) for each in aligned.segments])

    def measure(number: int) -> list[tuple[Floats, Floats]]:
        recording, random = recordings[number], np.random.default_rng(number)
        samples = read_audio(recording.path)[: LONGEST_SECONDS * SAMPLE_RATE_HZ]
        spans = align(log_mel(samples), recording.syllables)
        if spans is None:
            return []
        first = max(0, int(spans[0, 0]) - MARGIN_FRAMES)
        samples = samples[first * HOP_SAMPLES : (int(spans[-1, 1]) + MARGIN_FRAMES) * HOP_SAMPLES]
        spans[:, :2] -= first
        copies = []
        for copy in range(COPIES):
            heard, speed = augmenter.distort(samples, random) if copy else (samples, 1.0)
            log_mel_q8 = log_mel(heard)
            moved: NDArray[np.floating] = np.divide(spans, [speed, speed, 1, 1])
            if copy % 2 and len(samples) < MOST_REALIGNED_SECONDS * SAMPLE_RATE_HZ:
                moved = moved if (again := align(log_mel_q8, recording.syllables)) is None else again
            moved[:, :2] = np.minimum(np.rint(moved[:, :2]), [len(log_mel_q8) - 1, len(log_mel_q8)])
            rows = np.column_stack([moved, np.tile([number, copy, speed], (len(moved), 1))])
            copies.append((measure_tracks(pitch(heard), log_mel_q8), rows))
        return copies

    copies = [copy for each in parallel_map(measure, range(len(recordings)), "measuring tones") for copy in each]
    offsets = np.repeat(np.cumsum([0, *(len(tracks) for tracks, _ in copies[:-1])]), [len(rows) for _, rows in copies])
    start, end, fit, whole_fit, _, copy, speed = np.concatenate([rows for _, rows in copies]).T
    said = [recordings[int(rows[0, 4])] for _, rows in copies]
    allowed = np.array([[tone in tones for tone in range(1, TONES + 1)] for each in said for tones in each.tones])
    spellings, syllables = np.unique([syllable for each in said for syllable in each.syllables], return_inverse=True)
    utterances = np.repeat(np.arange(len(said)), [len(each.syllables) for each in said])
    follows = (np.diff(utterances, prepend=-1) == 0) & (copy == 0)
    neutrals = np.bincount(syllables, follows * allowed[:, -1] / allowed.sum(axis=1))
    held_out = speakers_to_set_aside([each.speaker for each in recordings], SET_ASIDE_SHARE)
    return {
        "tracks": np.concatenate([tracks for tracks, _ in copies]),
        "spellings": spellings,
        "neutral_shares": (neutrals / (np.bincount(syllables, follows) + NEUTRAL_PRIOR_SYLLABLES)).round(2),
        "syllables": syllables,
        "starts": start.astype(np.intp) + offsets,
        "ends": np.maximum(end, start + 1).astype(np.intp) + offsets,
        "utterances": utterances,
        "allowed": allowed,
        "fits": fit,
        "whole_fits": whole_fit,
        "speeds": speed,
        "distorted": copy > 0,
        "speakers": np.unique([each.speaker for each in said], return_inverse=True)[1][utterances],
        "held_out": np.array([each.speaker in held_out for each in said])[utterances],
    }
