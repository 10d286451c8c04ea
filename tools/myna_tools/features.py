"""Stores the C front end's log mel frames of all the training speech and noise."""

import json
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path

import numpy as np

from myna.audio import read_audio
from myna.frontend import BANDS, SAMPLE_RATE_HZ, log_mel
from myna.native import Floats, Int16s
from myna_tools.corpus import Utterance
from myna_tools.workspace import Workspace, parallel_map

HELD_OUT_ONE_IN = 20  # speakers, kept for validation and calibration
LARGE_SHARE = 0.02
DIRECT_SOUND_SAMPLES = 40
LONGEST_ECHO_SAMPLES = SAMPLE_RATE_HZ * 6 // 10


def reverberate(samples: Int16s, response: Floats, random: np.random.Generator) -> Int16s:
    """Plays speech in a room, at a random distance and with a random extra damping. Onsets keep their times."""
    echo = response[DIRECT_SOUND_SAMPLES:LONGEST_ECHO_SAMPLES]
    echo = echo * np.exp(-np.arange(len(echo)) / SAMPLE_RATE_HZ * random.uniform(0, 25))
    direct_to_echo_db = random.uniform(-4, 12)
    echo *= 10 ** (-direct_to_echo_db / 20) / (np.linalg.norm(echo) + 1e-9)
    room = np.concatenate([[1], np.zeros(DIRECT_SOUND_SAMPLES - 1), echo]).astype(np.float32)
    points = -(-(len(samples) + len(room)) // 16384) * 16384
    heard = np.fft.irfft(np.fft.rfft(samples.astype(np.float32), points) * np.fft.rfft(room, points))[: len(samples)]
    return np.rint(heard * min(1, 32000 / (np.abs(heard).max() + 1))).astype(np.int16)


def held_out_speakers(speakers: Sequence[str]) -> set[str]:
    """From the speaker of each utterance. Those who gave a large share of the speech are picked last."""
    counts = Counter(speakers)
    order = sorted(counts, key=lambda name: (counts[name] > len(speakers) * LARGE_SHARE, zlib.crc32(name.encode())))
    return set(order[: max(1, len(order) // HELD_OUT_ONE_IN)])


def extract_features(
    work: Workspace, utterances: Sequence[Utterance], noises: Sequence[Path], rooms: Sequence[Path]
) -> None:
    """Each utterance is stored twice, as recorded and in a room: echoes are the one distortion that needs samples."""
    responses = [read_audio(path).astype(np.float32) for path in rooms]

    def analyse(index: int) -> Int16s:
        samples = in_room = read_audio(utterances[index].path)
        if responses:
            random = np.random.default_rng(index)
            in_room = reverberate(samples, responses[random.integers(len(responses))], random)
        return np.stack([log_mel(samples), log_mel(in_room)], axis=1)

    held_out = held_out_speakers([each.speaker for each in utterances])
    lengths, speech_means = [], []
    with (work.folder / "log-mel.int16").open("wb") as store:
        for frames in parallel_map(analyse, range(len(utterances)), "features"):
            store.write(frames.tobytes())
            lengths.append(len(frames))
            if len(frames):
                levels = frames[:, 0].mean(axis=1)
                speech_means.append(frames[levels >= np.quantile(levels, 0.3), 0].mean(axis=0))
    work.save("noise.npz", **{str(at): log_mel(read_audio(path)) for at, path in enumerate(noises)})
    (work.folder / "utterances.json").write_text(json.dumps(list(map(astuple, utterances))), encoding="utf-8")
    work.save(
        "features.npz",
        first_frames=np.cumsum([0, *lengths]),
        held_out=[each.speaker in held_out for each in utterances],
        prior_q8=np.mean(speech_means, axis=0).astype(np.int16).reshape(BANDS),
    )
