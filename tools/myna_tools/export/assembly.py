"""Makes a model of trained parts, with the search weights that suit its kind."""

from dataclasses import replace
from pathlib import Path

from myna.base.arrays import Int16s
from myna.features.stream import Features
from myna.model.acoustic_model import Model, SearchWeights
from myna.model.confidence import usual_calibration
from myna.model.mixtures import Mixtures
from myna.model.network import Network
from myna.model.number_words import NumberWords
from myna_tools.lang.language import Language

NETWORK_WEIGHTS = SearchWeights(
    beam=50,
    nbest_beam=20,
    word_cost=1,
    filler_start_cost=8,
    filler_frame_cost=4,
    free_beam=9,
    free_phone_cost=2,
    well_fitting_frame_cost=1.2,
)
# Three states at twice the frame rate, and scores that are less sure.
CLASSIC_WEIGHTS = replace(
    NETWORK_WEIGHTS, beam=90, nbest_beam=20, word_cost=5, filler_frame_cost=3, free_beam=14, well_fitting_frame_cost=0.6
)


def assemble(language: Language, features: Features, units: Int16s, acoustics: Network | Mixtures) -> Model:
    """It has no folder yet, and no calibration of its own."""
    return Model(
        Path(),
        language.code,
        language.phones,
        units,
        features,
        acoustics,
        NETWORK_WEIGHTS if len(units) == 2 else CLASSIC_WEIGHTS,
        usual_calibration(len(units)),
        NumberWords(**language.numbers),
        bool(language.letter_to_sound),
        language.spells_letters,
        language.closures,
        language.hesitations,
    )
