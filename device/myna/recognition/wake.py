"""Spots a typed wake phrase in running speech, with the recogniser's own model and search."""

import json
from collections.abc import Mapping
from dataclasses import replace

from myna.decoder.decoder import Decoder
from myna.decoder.utterance import Utterance
from myna.grammar import Grammar
from myna.model.acoustic_model import Model
from myna.recognition.passes import Passes

# Other speech is expected here, so the filler is cheap: the phrase must fit nearly as well as the best units do.
FILLER_FRAME_COST = 2.5
FILLER_START_COST = 1
BEAM = 30
DEFAULT_WAKE_THRESHOLD = 0.75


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
        self._passes = Passes(model, graph, phones)

    @property
    def model(self) -> Model:
        return self.grammar.model

    def confidence(self, utterance: Utterance) -> float:
        """Judges the phrase by itself, since other speech may run into it."""
        heard = utterance.heard
        if not heard or not heard.sentences or heard.sentences[0].score < heard.leader.score:
            return 0.0
        words = heard.sentences[0].words
        first = self._passes.first(utterance.part(words[0].start, words[-1].end))
        return first.in_grammar if first and first.heard.sentences else 0.0
