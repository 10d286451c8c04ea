"""From corpora to a calibrated model's folder."""

import json
import logging
import zlib
from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np

from myna.base.errors import MynaError
from myna.features.stream import LOG_MEL
from myna.model.acoustic_model import Model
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
from myna_tools.nnet.batches import Episodes
from myna_tools.prepare.features import extract_features
from myna_tools.prepare.workspace import FEATURES, Workspace
from myna_tools.recipes.calibrate import calibrate

log = logging.getLogger(__name__)

RECIPE = "recipe.json"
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
    gmm: GmmSettings = field(default_factory=GmmSettings)

    @staticmethod
    def kept_in(work: Workspace) -> Recipe:
        stored = json.loads((work.folder / RECIPE).read_text(encoding="utf-8"))
        return Recipe(**stored | {"gmm": GmmSettings(**stored["gmm"])})


def read_speech(recipe: Recipe) -> tuple[Language, list[Utterance]]:
    language = load_language(recipe.language)
    if recipe.lexicon:
        language = with_lexicon(language, Path(recipe.lexicon))
    utterances = [each for corpus in recipe.corpora for each in read_corpus(Path(corpus), language.transcribe)]
    if not language.letter_to_sound and len(language.lexicon) >= FEWEST_WORDS_TO_GUESS_FROM:
        from myna_tools.lang.letter_training import train_letter_to_sound

        language = replace(language, letter_to_sound=train_letter_to_sound(language))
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
    held_out = work.index["held_out"]
    gmm, examples = train_gmm(work, language, recipe.gmm, np.flatnonzero(~held_out))
    model = assemble(language, gmm.features, gmm.units, gmm.mixtures)
    if recipe.kind == "mlp":
        from myna_tools.nnet.perceptron import train_perceptron

        units = [to_units(each.labels, gmm.units) for each in examples.align(gmm.units, gmm.mixtures)]
        network = train_perceptron([each.features_q8 for each in examples.each], units, model.unit_count)
        model = replace(model, acoustics=network)
    model = calibrate(
        model, work, Episodes(work, gmm.align(work, language), len(language.phones), held_out=True), language
    )
    if recipe.kind == "gmm":  # the speech set aside has done its job
        rest = examples_of(work, language, gmm.features, np.flatnonzero(held_out).tolist())
        model = replace(model, acoustics=refine(gmm, Examples([*examples.each, *rest]), recipe.gmm).mixtures)
    return model


def _finish_network(work: Workspace, language: Language) -> Model:
    from myna_tools.nnet.hybrid import export_network

    unseen = Episodes(work, load_alignments(work, work.latest_alignments), len(language.phones), held_out=True)
    return calibrate(export_network(work, language), work, unseen, language)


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
    inputs = [asdict(recipe), isinstance(network, Network) and zlib.crc32(network.flatbuffer), language.phones]
    spellings = zlib.crc32(repr([language.lexicon.get(word) for each in utterances for word in each.words]).encode())
    work.claim(FEATURES, [*inputs, spellings, list(map(astuple, utterances))])
    if not work.has(FEATURES):
        log.info("checking and analysing %d recordings", len(utterances))
        prior_q8 = start.features.prior_q8 if start else None
        extract_features(work, utterances, language, recipe.noises, recipe.rooms, prior_q8, set_aside)


def fit(recipe: Recipe, work: Workspace, folder: Path) -> int:
    """Returns the number of recordings that could not be read."""
    if under_torchrun() and recipe.kind != "hybrid":
        raise MynaError("only a hybrid trains under torchrun")
    language, utterances = read_speech(recipe)
    start = _start_of(recipe, language)
    with first_process() as first:
        if first:
            analyse(work, language, utterances, recipe, start)
            (work.folder / RECIPE).write_text(json.dumps(asdict(recipe)), encoding="utf-8")
    if recipe.kind == "hybrid":
        from myna_tools.nnet.hybrid import train_network
        from myna_tools.nnet.training import Schedule

        train_network(work, language, Schedule.suiting(work.minutes, bool(start), recipe.steps), start)
    if is_first():
        model = _finish_network(work, language) if recipe.kind == "hybrid" else _fit_classic(work, language, recipe)
        write_trained(model, work, language, folder, start)
    return int(work.index["unreadable"])


def export_run(work: Workspace, folder: Path) -> None:
    """The network's last checkpoint, whether or not its run has ended."""
    from myna_tools.nnet.training import CHECKPOINT

    if not work.has(RECIPE) or not work.has(CHECKPOINT):
        raise MynaError(f"{work.folder} holds neither a model nor a checkpoint of fit")
    recipe = Recipe.kept_in(work)
    language, _ = read_speech(recipe)
    write_trained(_finish_network(work, language), work, language, folder, _start_of(recipe, language))
