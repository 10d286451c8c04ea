"""Checks the training speech, and stores its samples with those of the noises and rooms."""

import json
import logging
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from myna.audio.files import read_audio
from myna.base.arrays import Int16s
from myna.base.errors import MynaError
from myna.features.frontend import log_mel
from myna_tools.common.parallel import parallel_map
from myna_tools.corpus.layouts import Utterance
from myna_tools.corpus.speakers import speakers_to_set_aside
from myna_tools.lang.language import Language
from myna_tools.prepare.faults import Faults, inspect
from myna_tools.prepare.workspace import Workspace, save_arrays

log = logging.getLogger(__name__)

SET_ASIDE_SHARE = 0.06  # for validation and calibration
FEWEST_UTTERANCES = 10


def _set_aside(utterances: Sequence[Utterance]) -> list[bool]:
    if len(utterances) < FEWEST_UTTERANCES:
        raise MynaError(f"training needs at least {FEWEST_UTTERANCES} recordings")
    if chosen := speakers_to_set_aside([each.speaker for each in utterances], SET_ASIDE_SHARE):
        return [each.speaker in chosen for each in utterances]
    log.warning("no speaker can be spared, so confidence is calibrated on known voices, and will be low for others")
    return [at % 10 == 5 for at in range(len(utterances))]


def _mean_of_speech(samples: Int16s) -> NDArray[np.float64]:
    log_mel_q8 = log_mel(samples)
    levels = log_mel_q8.mean(axis=1)
    return log_mel_q8[levels >= np.quantile(levels, 0.3)].mean(axis=0)


def store_speech(
    work: Workspace,
    utterances: Sequence[Utterance],
    language: Language,
    noises: Sequence[str],
    rooms: Sequence[str],
    prior_q8: Int16s | None = None,
    set_aside: bool = True,
) -> None:
    faults, kept, lengths, speech_means = Faults(), [], [], []
    with work.samples_file.open("wb") as store:
        inspected = parallel_map(lambda at: inspect(utterances[at], language), range(len(utterances)), "reading")
        for utterance, (samples, found) in zip(utterances, inspected, strict=True):
            if faults.admit(utterance, found):
                store.write(samples.tobytes())
                kept.append(utterance)
                lengths.append(len(samples))
                speech_means.append(_mean_of_speech(samples))
    faults.conclude()
    for file, paths in ((work.noises_file, noises), (work.rooms_file, rooms)):
        save_arrays(file, **{str(at): read_audio(path) for at, path in enumerate(paths)})
    rows = [(each.path, each.words, each.speaker) for each in kept]
    work.utterances_file.write_text(json.dumps(rows), encoding="utf-8")
    save_arrays(
        work.index_file,
        first_samples=np.cumsum([0, *lengths]),
        held_out=_set_aside(kept) if set_aside else [False] * len(kept),
        prior_q8=np.mean(speech_means, axis=0).astype(np.int16) if prior_q8 is None else prior_q8,
        unreadable=faults.unreadable,
    )
