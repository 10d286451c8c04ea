"""From corpora to a model's folder. Each stage is kept in the workspace, and a second run goes on from there."""

import logging
import zlib
from collections.abc import Sequence
from dataclasses import astuple, replace
from pathlib import Path

import torch

from myna.errors import MynaError
from myna.model import Model
from myna_tools.alignment import load_alignments, save_alignments
from myna_tools.batches import Episodes
from myna_tools.calibrating import TRIALS, fit_calibration, run_trials
from myna_tools.corpus import Utterance
from myna_tools.export import assemble_model, export_network, write_model
from myna_tools.features import extract_features
from myna_tools.flat_start import flat_start
from myna_tools.language import Language
from myna_tools.letter_training import train_letter_to_sound
from myna_tools.realigning import realign
from myna_tools.training import CHECKPOINT, train
from myna_tools.warm_start import start_from
from myna_tools.workspace import FIRST_ALIGNMENTS, LAST_ALIGNMENTS, LETTER_TO_SOUND, Workspace

log = logging.getLogger(__name__)

FEWEST_WORDS_TO_GUESS_FROM = 2000
REALIGN_SHARE = 0.3  # of the training steps come before the network aligns the speech again


def train_network(
    work: Workspace,
    language: Language,
    utterances: Sequence[Utterance],
    noises: Sequence[Path],
    rooms: Sequence[Path],
    steps: int,
    start: Model | None = None,
) -> None:
    if len({each.speaker for each in utterances}) < 2:
        raise MynaError("training needs at least two speakers, because one is set aside for calibration")
    work.claim(
        "features.npz",
        [
            language.code,
            steps,
            start and zlib.crc32(start.network.flatbuffer),
            noises,
            rooms,
            list(map(astuple, utterances)),
        ],
    )
    torch.set_num_threads(1)  # this process forks, which OpenMP's threads do not survive
    if not work.has("features.npz"):
        log.info("analysing %d utterances", len(utterances))
        extract_features(work, utterances, noises, rooms)
    if not work.has(FIRST_ALIGNMENTS):
        flat_start(work, language)
    if start and not work.has(CHECKPOINT):
        start_from(work, start)
    train(work, FIRST_ALIGNMENTS, max(1, round(REALIGN_SHARE * steps)), steps)
    if not work.has(LAST_ALIGNMENTS):
        log.info("aligning again with the network")
        network = export_network(work, Episodes(work, load_alignments(work, FIRST_ALIGNMENTS), held_out=False))
        save_alignments(work, LAST_ALIGNMENTS, realign(work, language, network))
    train(work, LAST_ALIGNMENTS, steps, steps)


def export_model(work: Workspace, language: Language, folder: Path, trials: int = TRIALS) -> None:
    if len(language.lexicon) >= FEWEST_WORDS_TO_GUESS_FROM and not work.has(LETTER_TO_SOUND):
        work.save(LETTER_TO_SOUND, **train_letter_to_sound(language))
    alignments = load_alignments(work, LAST_ALIGNMENTS)
    model = assemble_model(folder, work, language, export_network(work, Episodes(work, alignments, held_out=False)))
    outcomes = run_trials(work, Episodes(work, alignments, held_out=True), model, language, trials)
    write_model(replace(model, calibration=fit_calibration(outcomes, model.calibration)), work, language)
    log.info("wrote %s", folder)
