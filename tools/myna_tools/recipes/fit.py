"""From corpora to a calibrated model's folder."""

import json
import logging
import zlib
from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from myna.base.errors import MynaError
from myna.features.stream import LOG_MEL
from myna.model.acoustic_model import Model
from myna.model.folder import load_arrays
from myna.model.loading import load_model, shipped_models
from myna.model.network import Network
from myna_tools.common.processes import first_process, is_first, under_torchrun
from myna_tools.corpus.layouts import Utterance, read_corpus
from myna_tools.export.assembly import assemble
from myna_tools.export.model_folder import speaker_code, speaker_codes, write_model
from myna_tools.hmm.alignment import MOST_PHONES, load_alignments
from myna_tools.hmm.baum_welch import Examples
from myna_tools.hmm.flat_start import GmmSettings, examples_of, refine, train_gmm
from myna_tools.hmm.tying import to_units
from myna_tools.lang.language import Language, fit_to_corpus, load_language, split_stops, with_lexicon
from myna_tools.prepare.storing import store_speech
from myna_tools.prepare.workspace import Workspace, claim, save_arrays
from myna_tools.recipes.calibrate import calibrate

log = logging.getLogger(__name__)

FROM_SCRATCH = "none"
FEWEST_WORDS_TO_GUESS_FROM = 2000


@dataclass(frozen=True)
class Recipe:
    corpora: list[str]
    language: str
    kind: Literal["hybrid", "gmm", "mlp"] = "hybrid"
    lexicon: str | None = None
    closures: bool = False
    noises: list[str] = field(default_factory=list)
    rooms: list[str] = field(default_factory=list)
    start_from: str | None = None  # by default the shipped model that suits best
    steps: int | None = None  # by default as many as suit the amount of speech
    second_pass: bool | None = None
    encoder_steps: int | None = None
    gmm: GmmSettings = field(default_factory=GmmSettings)

    @staticmethod
    def kept_in(work: Workspace) -> Recipe:
        stored = json.loads(work.recipe_file.read_text(encoding="utf-8"))
        return Recipe(**stored | {"gmm": GmmSettings(**stored["gmm"])})


def _guesser(language: Language, work: Workspace | None) -> dict[str, Any]:
    from myna_tools.lang.letter_training import train_letter_to_sound

    if work is None:
        return train_letter_to_sound(language)
    with first_process() as first:
        if first:
            claim(work.guesser_file, zlib.crc32(repr(language.lexicon).encode()))
            if not work.guesser_file.exists():
                save_arrays(work.guesser_file, **train_letter_to_sound(language))
    return load_arrays(work.guesser_file)


def read_speech(recipe: Recipe, work: Workspace | None = None) -> tuple[Language, list[Utterance]]:
    language = load_language(recipe.language)
    if recipe.lexicon:
        language = with_lexicon(language, Path(recipe.lexicon))
    utterances = [each for corpus in recipe.corpora for each in read_corpus(Path(corpus), language.transcribe)]
    if not language.letter_to_sound and len(language.lexicon) >= FEWEST_WORDS_TO_GUESS_FROM:
        language = replace(language, letter_to_sound=_guesser(language, work))
    language = fit_to_corpus(language, [word for each in utterances for word in each.words])
    language = split_stops(language) if recipe.closures else language
    if len(language.phones) > MOST_PHONES:
        raise MynaError(
            f"{len(language.phones)} phones or letters are more than {MOST_PHONES}; give a --lexicon with fewer"
        )
    return language, utterances


def _start_of(recipe: Recipe, language: Language) -> Model | None:
    if recipe.kind != "hybrid" or recipe.start_from == FROM_SCRATCH:
        return None
    if recipe.start_from is None:
        own = load_model(language.code) if language.code in shipped_models() else None
        return own if own and own.phones == language.phones else load_model("en")
    start = load_model(recipe.start_from)
    if start.features.kind != LOG_MEL:
        raise MynaError(f"{start.folder}: only a hybrid model can be started from")
    return start


def _fit_classic(work: Workspace, language: Language, recipe: Recipe) -> Model:
    held_out = work.index.held_out
    gmm, examples = train_gmm(work, language, recipe.gmm, np.flatnonzero(~held_out))
    model = assemble(language, gmm.features, gmm.units, gmm.mixtures)
    if recipe.kind == "mlp":
        from myna_tools.nnet.perceptron import train_perceptron

        units = [to_units(each.labels, gmm.units) for each in examples.align(gmm.units, gmm.mixtures)]
        network = train_perceptron([each.features_q8 for each in examples.each], units, model.unit_count)
        model = replace(model, acoustics=network)
    model = calibrate(model, work, gmm.align(work, language), language)
    if recipe.kind == "gmm":  # the speech set aside has done its job
        rest = examples_of(work, language, gmm.features, np.flatnonzero(held_out).tolist())
        model = replace(model, acoustics=refine(gmm, Examples([*examples.each, *rest]), recipe.gmm).mixtures)
    return model


def train_networks(
    work: Workspace, language: Language, recipe: Recipe, start: Model | None, adapting: bool = False
) -> None:
    from myna_tools.nnet.hybrid import train_network
    from myna_tools.nnet.second_pass import train_encoder
    from myna_tools.nnet.training import Schedule

    minutes, steps = work.minutes, recipe.steps
    train_network(
        work,
        language,
        Schedule.adapting(minutes, steps) if adapting else Schedule.suiting(minutes, bool(start), steps),
        start,
    )
    if _has_second_pass(recipe, start, adapting):
        # A model with no encoder of its own borrows the English one.
        lender = start and (start if start.encoder else load_model("en"))
        schedule = (
            Schedule.adapting(minutes, recipe.encoder_steps)
            if adapting
            else Schedule.for_encoder(minutes, bool(start), recipe.encoder_steps)
        )
        train_encoder(work, language, schedule, lender)


def _has_second_pass(recipe: Recipe, start: Model | None, adapting: bool = False) -> bool:
    """By default, whenever that needs no download."""
    return bool(start and (start.encoder or not adapting)) if recipe.second_pass is None else recipe.second_pass


def export_networks(work: Workspace, language: Language, recipe: Recipe) -> Model:
    """The last checkpoints, not yet calibrated."""
    from myna_tools.nnet.hybrid import export_network
    from myna_tools.nnet.second_pass import export_encoder

    model = export_network(work, language)
    if recipe.second_pass is False or not work.encoder_checkpoint.exists():
        return model
    return replace(model, encoder=export_encoder(work), second_calibration=model.calibration)


def _finish_networks(work: Workspace, language: Language, recipe: Recipe) -> Model:
    return calibrate(
        export_networks(work, language, recipe), work, load_alignments(work.latest_alignments_file), language
    )


def write_trained(model: Model, work: Workspace, language: Language, folder: Path, start: Model | None) -> None:
    speakers = {speaker_code(each.speaker) for each in work.utterances} | (speaker_codes(start) if start else set())
    write_model(replace(model, folder=folder), language, speakers)
    log.info("wrote %s", folder)


def analyse(
    work: Workspace,
    language: Language,
    utterances: Sequence[Utterance],
    recipe: Recipe,
    start: Model | None,
    set_aside: bool = True,
) -> None:
    """Claims the workspace for this run, lists the corpus's faults and stores its features."""
    network = start and start.acoustics
    first_pass = asdict(replace(recipe, second_pass=None, encoder_steps=None))  # a second can be added to a run
    inputs = [first_pass, isinstance(network, Network) and zlib.crc32(network.flatbuffer), language.phones]
    spellings = zlib.crc32(repr([language.lexicon.get(word) for each in utterances for word in each.words]).encode())
    claim(work.index_file, [*inputs, spellings, list(map(astuple, utterances))])
    if not work.index_file.exists():
        log.info("checking and analysing %d recordings", len(utterances))
        prior_q8 = start.features.prior_q8 if start else None
        store_speech(work, utterances, language, recipe.noises, recipe.rooms, prior_q8, set_aside)


def fit(recipe: Recipe, work: Workspace, folder: Path) -> int:
    """Returns the number of recordings that could not be read."""
    if under_torchrun() and recipe.kind != "hybrid":
        raise MynaError("only a hybrid trains under torchrun")
    language, utterances = read_speech(recipe, work)
    start = _start_of(recipe, language)
    with first_process() as first:
        if first:
            analyse(work, language, utterances, recipe, start)
            work.recipe_file.write_text(json.dumps(asdict(recipe)), encoding="utf-8")
    if recipe.kind == "hybrid":
        train_networks(work, language, recipe, start)
    if is_first():
        model = (
            _finish_networks(work, language, recipe)
            if recipe.kind == "hybrid"
            else _fit_classic(work, language, recipe)
        )
        write_trained(model, work, language, folder, start)
    return work.index.unreadable


def export_run(work: Workspace, folder: Path) -> None:
    """The network's last checkpoint, whether or not its run has ended."""
    if not work.recipe_file.exists() or not work.network_checkpoint.exists():
        raise MynaError(f"{work.folder} holds neither a model nor a checkpoint of fit")
    recipe = Recipe.kept_in(work)
    language, _ = read_speech(recipe, work)
    write_trained(_finish_networks(work, language, recipe), work, language, folder, _start_of(recipe, language))
