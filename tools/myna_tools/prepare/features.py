"""Stores the C front end's log mel frames of all the training speech and noise."""

import json
import logging
from collections.abc import Callable, Sequence

import numpy as np

from myna.audio.files import read_audio
from myna.base.arrays import Floats, Int16s
from myna.base.errors import MynaError
from myna.features.frontend import SAMPLE_RATE_HZ, log_mel
from myna_tools.augment.distortion import Random
from myna_tools.common.parallel import parallel_map
from myna_tools.corpus.layouts import Utterance
from myna_tools.corpus.speakers import speakers_to_set_aside
from myna_tools.lang.language import Language
from myna_tools.prepare.faults import Faults, Inspection, inspect
from myna_tools.prepare.workspace import CROWDS, FEATURES, NOISE, Workspace

log = logging.getLogger(__name__)

SET_ASIDE_SHARE = 0.06  # for validation and calibration
FEWEST_UTTERANCES = 10
MOST_BABBLERS = 600
CROWD_SAMPLES = 12 * SAMPLE_RATE_HZ
DIRECT_SOUND_SAMPLES = 40
LONGEST_ECHO_SAMPLES = SAMPLE_RATE_HZ * 6 // 10


def reverberate(samples: Int16s, response: Floats, random: Random) -> Int16s:
    """Plays speech in a room, at a random distance and with a random extra damping. Onsets keep their times."""
    echo = response[DIRECT_SOUND_SAMPLES:LONGEST_ECHO_SAMPLES]
    echo = echo * np.exp(-np.arange(len(echo)) / SAMPLE_RATE_HZ * random.uniform(0, 25))
    direct_to_echo_db = random.uniform(-4, 12)
    echo *= 10 ** (-direct_to_echo_db / 20) / (np.linalg.norm(echo) + 1e-9)
    room = np.concatenate([[1], np.zeros(DIRECT_SOUND_SAMPLES - 1), echo]).astype(np.float32)
    points = -(-(len(samples) + len(room)) // 16384) * 16384
    heard = np.fft.irfft(np.fft.rfft(samples.astype(np.float32), points) * np.fft.rfft(room, points))[: len(samples)]
    return np.rint(heard * min(1, 32000 / (np.abs(heard).max(initial=0) + 1))).astype(np.int16)


def _made_up_room(random: Random) -> Floats:
    return random.standard_normal(LONGEST_ECHO_SAMPLES, np.float32) * np.exp(np.linspace(0, -5, LONGEST_ECHO_SAMPLES))


def babble(utterances: Sequence[Utterance], room: Callable[[Random], Floats]) -> list[Int16s]:
    """Log mel frames of crowds. Voices interfere, so they are added as samples, not as powers."""
    random = np.random.default_rng(0)
    chosen = random.permutation(len(utterances))[: min(MOST_BABBLERS, 20 + len(utterances) // 10)]
    voices = [each / each.std() for each in (utterances[at].read().astype(np.float32) for at in chosen)]

    def talker() -> Floats:
        said = np.concatenate([voices[at] for at in random.integers(len(voices), size=4)])
        said = np.resize(np.roll(said, random.integers(len(said))), CROWD_SAMPLES)
        return np.multiply(said, random.uniform(0.6, 1), dtype=np.float32)

    crowds_q8 = []
    for _ in range(len(voices) // 3):
        mixed = np.sum([talker() for _ in range(random.integers(4, 13))], axis=0)
        samples = (mixed / np.abs(mixed).max() * 20000).astype(np.int16)
        crowds_q8.append(log_mel(reverberate(samples, room(random), random) if random.random() < 0.4 else samples))
    return crowds_q8


def _set_aside(utterances: Sequence[Utterance]) -> list[bool]:
    if len(utterances) < FEWEST_UTTERANCES:
        raise MynaError(f"training needs at least {FEWEST_UTTERANCES} recordings")
    if chosen := speakers_to_set_aside([each.speaker for each in utterances], SET_ASIDE_SHARE):
        return [each.speaker in chosen for each in utterances]
    log.warning("no speaker can be spared, so confidence is calibrated on known voices, and will be low for others")
    return [at % 10 == 5 for at in range(len(utterances))]


def extract_features(
    work: Workspace,
    utterances: Sequence[Utterance],
    language: Language,
    noises: Sequence[str],
    rooms: Sequence[str],
    prior_q8: Int16s | None = None,
    set_aside: bool = True,
) -> None:
    """Each sound utterance is stored as recorded and in a room: echoes are the one distortion that needs samples."""
    responses = [read_audio(path).astype(np.float32) for path in rooms]

    def room(random: Random) -> Floats:
        return responses[random.integers(len(responses))] if responses else _made_up_room(random)

    def analyse(index: int) -> tuple[Int16s, Inspection]:
        (samples, found), random = inspect(utterances[index], language), np.random.default_rng(index)
        return np.stack([log_mel(samples), log_mel(reverberate(samples, room(random), random))], axis=1), found

    faults, kept, lengths, speech_means = Faults(), [], [], []
    with (work.folder / "log-mel.int16").open("wb") as store:
        analysed = parallel_map(analyse, range(len(utterances)), "features")
        for utterance, (frames, found) in zip(utterances, analysed, strict=True):
            if faults.admit(utterance, found):
                store.write(frames.tobytes())
                kept.append(utterance)
                lengths.append(len(frames))
                levels = frames[:, 0].mean(axis=1)
                speech_means.append(frames[levels >= np.quantile(levels, 0.3), 0].mean(axis=0))
    faults.conclude()
    work.save(CROWDS, **{str(at): each for at, each in enumerate(babble(kept, room))})
    work.save(NOISE, **{str(at): log_mel(read_audio(path)) for at, path in enumerate(noises)})
    rows = [(each.path, each.words, each.speaker) for each in kept]
    (work.folder / "utterances.json").write_text(json.dumps(rows), encoding="utf-8")
    work.save(
        FEATURES,
        first_frames=np.cumsum([0, *lengths]),
        held_out=_set_aside(kept) if set_aside else [False] * len(kept),
        prior_q8=np.mean(speech_means, axis=0).astype(np.int16) if prior_q8 is None else prior_q8,
        unreadable=faults.unreadable,
    )
