"""Turns cues into probabilities, with weights that training fits on speakers it has set aside."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

from myna.base.documents import YamlLoader
from myna.search.hypotheses import Heard

type Cues = Mapping[str, float]


def chance(weights: Cues, cues: Cues) -> float:
    return 0.5 + 0.5 * math.tanh(sum(weight * cues.get(name, 0) for name, weight in weights.items()) / 2)


@dataclass(frozen=True)
class Calibration:
    """Each table gives the weight of each cue in a logistic model."""

    temperature: float
    speech: dict[str, float]  # that the sound was speech
    sentence: dict[str, float]  # that a sentence of the grammar was said
    word: dict[str, float]  # that one of its words is right

    def __post_init__(self) -> None:
        weights = [weight for table in (self.speech, self.sentence, self.word) for weight in table.values()]
        if not all(abs(weight) < 1000 for weight in weights) or not 0 < self.temperature < 1000:
            raise ValueError("bad weights for confidence")

    def shares(self, heard: Heard) -> list[float]:
        """The chance of each sentence, if one of them was said."""
        odds = [math.exp((each.score - heard.sentences[0].score) / self.temperature) for each in heard.sentences]
        odds[heard.rivals :] = [0.0] * (len(odds) - heard.rivals)
        return [each / sum(odds) for each in odds]


@cache
def usual_calibration(states_per_phone: int) -> Calibration:
    """Where every fit starts, and what a model gets whose own weights are not named."""
    kinds = yaml.load(Path(__file__).with_name("usual-confidence.yaml").read_bytes(), YamlLoader)
    return Calibration(**kinds["network" if states_per_phone == 2 else "classic"])
