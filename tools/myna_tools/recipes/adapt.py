"""Moves a model towards a few voices or a room: MLLR for mixtures, and a short fine-tuning for a network."""

import shutil
from dataclasses import replace
from pathlib import Path

from myna.base.errors import MynaError
from myna.features.stream import LOG_MEL
from myna.model.acoustic_model import Model
from myna.model.mixtures import Mixtures
from myna_tools.corpus.layouts import Utterance
from myna_tools.hmm.baum_welch import Examples, of_units
from myna_tools.hmm.flat_start import examples_of
from myna_tools.hmm.mllr import adapt_means
from myna_tools.lang.language import Language
from myna_tools.prepare.workspace import Workspace
from myna_tools.recipes.fit import Recipe, analyse, export_networks, train_networks, write_trained

MLLR_PASSES = 2
SILENCE_UNITS = 3  # come first, and get a transform of their own


def _adapt_mixtures(model: Model, start: Mixtures, work: Workspace, language: Language) -> Mixtures:
    examples, mixtures = Examples(examples_of(work, language, model.features, range(len(work.utterances)))), start
    for _ in range(MLLR_PASSES):
        occupancy, mixtures = of_units(examples.occupancy(model.units, mixtures), model.units), start
        for units in (range(SILENCE_UNITS), range(SILENCE_UNITS, model.unit_count)):
            mixtures = adapt_means(mixtures, examples.features_q8, occupancy, units)
    return mixtures


def adapt(
    model: Model, language: Language, utterances: list[Utterance], recipe: Recipe, work: Workspace, folder: Path
) -> int:
    """All the speech is used, and the model keeps its calibration. Returns the recordings that could not be read."""
    if not isinstance(model.acoustics, Mixtures) and model.features.kind != LOG_MEL:
        raise MynaError(f"{model.folder}: an MLP cannot be adapted; fit it again with the new recordings added")
    if folder.resolve() == model.folder.resolve():
        raise MynaError("give another folder with -o, so that the model stays as it is")
    language = language.covering(word for each in utterances for word in each.words)
    analyse(work, language, utterances, recipe, model, set_aside=False)
    if isinstance(model.acoustics, Mixtures):
        adapted = replace(model, acoustics=_adapt_mixtures(model, model.acoustics, work, language))
    else:
        train_networks(work, language, recipe, model, adapting=True)
        adapted = replace(export_networks(work, language, recipe), weights=model.weights, calibration=model.calibration)
        if adapted.encoder:
            adapted = replace(adapted, second_calibration=model.second_calibration or model.calibration)
    shutil.copytree(model.folder, folder, ignore=shutil.ignore_patterns("model.yaml"), dirs_exist_ok=True)
    write_trained(adapted, work, language, folder, model)
    return work.index.unreadable
