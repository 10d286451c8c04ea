"""Spots a typed wake phrase in running speech, with the recogniser's own model and search."""

import json
from collections.abc import Mapping
from dataclasses import replace

from myna.decoder.decoder import Decoder
from myna.grammar import Grammar
from myna.model.acoustic_model import Model
from myna.search.hypotheses import Heard, Hypothesis

# Other speech is expected here, so the filler is cheap: the phrase must fit nearly as well as the best units do.
FILLER_FRAME_COST = 2.5
FILLER_START_COST = 1
BEAM = 30
DEFAULT_WAKE_THRESHOLD = 0.9


class WakePhrase:
    """`phrase` is a template, as in a grammar. Raises GrammarError."""

    def __init__(self, model: Model, phrase: str, pronunciations: Mapping[str, str]) -> None:
        text = json.dumps({"intents": {"wake": phrase}, "pronunciations": dict(pronunciations)}, ensure_ascii=False)
        self.grammar = Grammar("wake_phrase", model, text, skipping=False)
        weights = replace(
            model.weights, filler_frame_cost=FILLER_FRAME_COST, filler_start_cost=FILLER_START_COST, beam=BEAM
        )
        graph, phones = self.grammar.word_graph, self.grammar.pronunciations
        self.decoder = Decoder(replace(model, weights=weights), graph, phones, spotting=True)

    @property
    def model(self) -> Model:
        return self.grammar.model

    def confidence(self, heard: Heard) -> float:
        """Judges the phrase by itself. One in mid-speech must fit better, as it does not stand out in level."""
        if not heard.sentences or heard.sentences[0].score < heard.leader.score:
            return 0.0
        words = heard.sentences[0].words
        alone = Hypothesis(words, sum(word.score for word in words))
        return self.model.calibration.in_grammar(replace(heard, sentences=[alone], rivals=1, leader=alone))
