"""Writes a model's folder from a trained network."""

import logging
import zlib
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import yaml

from myna import model as files
from myna.confidence import SENTENCE_CUES, WORD_CUES, Calibration
from myna.errors import MynaError
from myna.graph import SILENCE
from myna.lexicon import write_lexicon
from myna.model import Model, SearchWeights
from myna.network import Network
from myna.number_words import NumberWords
from myna.search import Q6
from myna_tools.batches import Episodes, draw_batch
from myna_tools.language import Language
from myna_tools.quantising import divergence, quantise
from myna_tools.training import load_network
from myna_tools.workspace import LETTER_TO_SOUND, Workspace

log = logging.getLogger(__name__)

RANGE_FRAMES = 24_000
PRIOR_FRAMES = 400_000
MOST_DIVERGENCE = 0.05  # nats a frame
PRIOR_SHARE = 0.6  # of each unit's log prior that is taken out of its posterior
SILENCE_BONUS = 2  # gives back most of what that takes from silence, or every clatter would pass for speech
WEIGHTS = SearchWeights(
    beam=50,
    nbest_beam=12,
    word_cost=3,
    filler_start_cost=8,
    filler_frame_cost=4,
    free_beam=9,
    free_phone_cost=2,
    well_fitting_frame_cost=1.2,
)
UNCALIBRATED = Calibration([0.0] * SENTENCE_CUES, [0.0] * WORD_CUES, 1.0)


def export_network(work: Workspace, episodes: Episodes) -> Network:
    """The last checkpoint in int8. Refuses one that strays from the float network."""
    random, prior_q8 = np.random.default_rng(0), work.index["prior_q8"]
    features, units = draw_batch(episodes, prior_q8, PRIOR_FRAMES, random)
    network = load_network(work)
    quantised = quantise(network, features[:RANGE_FRAMES])
    strayed = divergence(network, quantised, features[RANGE_FRAMES : 2 * RANGE_FRAMES])
    log.info("the int8 network diverges from the float one by %.4f nats a frame", strayed)
    if not strayed <= MOST_DIVERGENCE:
        raise MynaError(f"the int8 network diverges from the float one by more than {MOST_DIVERGENCE} nats a frame")
    counts = np.bincount(units[units >= 0], minlength=network.unit_count) + 10
    bias = -PRIOR_SHARE * np.log(counts / counts.sum())
    bias[SILENCE] += SILENCE_BONUS
    return replace(quantised, bias_q6=np.rint(bias * Q6).astype(np.int16))


def assemble_model(folder: Path, work: Workspace, language: Language, network: Network) -> Model:
    units, prior_q8, numbers = work.load("tying.npz")["units"], work.index["prior_q8"], NumberWords(**language.numbers)
    guesses = work.has(LETTER_TO_SOUND)
    return Model(
        folder, language.code, language.phones, units, prior_q8, network, WEIGHTS, UNCALIBRATED, numbers, guesses
    )


def write_model(model: Model, work: Workspace, language: Language) -> None:
    folder, network = model.folder, model.network
    folder.mkdir(parents=True, exist_ok=True)
    (folder / files.NETWORK).write_bytes(network.flatbuffer)
    np.savez_compressed(folder / files.UNITS, units=model.units, bias_q6=network.bias_q6)
    if model.guesses_words:
        np.savez_compressed(folder / files.LETTER_TO_SOUND, allow_pickle=False, **work.load(LETTER_TO_SOUND))
    write_lexicon(folder / files.LEXICON, language.lexicon)
    (folder / "LEXICON-LICENSE.txt").write_text(language.lexicon_licence, encoding="utf-8")
    steps = {key: getattr(network, key) for key in ("frames_per_step", "outputs_per_step", "delay_steps")}
    described = {
        "format": files.FORMAT,
        "language": model.language,
        "phones": " ".join(model.phones),
        "features": {"kind": "log_mel", "prior_q8": model.prior_q8.tolist()},
        "network": {**steps, "crc32": zlib.crc32(network.flatbuffer)},
        "search": asdict(model.weights),
        "confidence": asdict(model.calibration),
        "guesses_words": model.guesses_words,
        "numbers": asdict(model.number_words),
    }
    text = yaml.safe_dump(described, sort_keys=False, default_flow_style=None, allow_unicode=True, width=116)
    (folder / files.DESCRIPTION).write_text(text, encoding="utf-8")
