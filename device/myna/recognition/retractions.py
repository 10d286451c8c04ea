"""Tells whether speech after a sentence is about that sentence, or is somebody else's talk."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice, product
from pathlib import Path

import yaml

from myna.base.documents import YamlLoader
from myna.grammar import Grammar
from myna.model.acoustic_model import Model
from myna.recognition.evidence import Evidence
from myna.search.graph import FILLER_UNIT, FINAL, HESITATION, OPENING, SILENCE, Phones, WordGraph, compile_graph
from myna.search.hesitations import WITHIN
from myna.search.hypotheses import Hypothesis, read_trace
from myna.search.viterbi import Q6, Search, SearchConfig

OPENING_SECONDS = 1  # of the later speech
MOST_SPELLINGS = 8  # of a phrase
FEWEST_CONTINUING_PHONES = 3  # fewer are found at the start of too much other talk
MOST_CONTINUATIONS = 12  # likewise
FILLER_FRAME_COST = 1.5
SHORT_PHRASE_DEFICIT = 10  # is added to each, since a few frames of any speech can sound like "no"
MOST_DEFICIT = 2
BEAM = 60


@lru_cache(4)
def _retractions(model: Model) -> list[Phones]:
    listed = yaml.load(Path(__file__).with_name("retractions.yaml").read_bytes(), YamlLoader)
    phrases = [each.split() for each in listed.get(model.language, ())]
    known = model.look_up({word for words in phrases for word in words})
    spelt = (product(*(known.get(word, ()) for word in words)) for words in phrases)
    return [sum(parts, ()) for ways in spelt for parts in islice(ways, MOST_SPELLINGS)]


def _continuations(grammar: Grammar, sentence: Hypothesis) -> list[Phones]:
    """The words that the grammar allows next."""
    graph, node = grammar.word_graph, 0
    for word in sentence.spoken:  # the model's own hesitations are not in this graph, and lead nowhere
        backed_off = graph.arcs[graph.back_offs.get(node, (node,))[0]]
        node = graph.arcs[node].get(word.text, backed_off.get(word.text, node))
    words = [word for word in graph.arcs[node] if not word.startswith(HESITATION)]
    spellings = [each for word in words for each in grammar.pronunciations[word]]
    return (
        [each for each in spellings if len(each) >= FEWEST_CONTINUING_PHONES]
        if len(words) <= MOST_CONTINUATIONS
        else []
    )


def opening_deficit(later: Evidence, openings: Sequence[Phones], model: Model) -> float:
    """The mean for each frame of the phrase that best fits the start of the speech, with any sound before it."""
    hesitations = model.hesitation_phones.get(HESITATION + WITHIN, [])
    words = WordGraph([{"opening": 1} | ({HESITATION: 0} if hesitations else {}), {}], {1})
    graph = compile_graph(words, {"opening": openings, HESITATION: hesitations}, model.units, filler_cost_q6=0)
    units, flags = graph.states[:, 0], graph.states[:, 1]
    units[(units == FILLER_UNIT) & (flags & OPENING > 0)] = SILENCE  # other words may follow it, but none come first
    start, frames_per_second = later.heard.speech_start, 100 // later.utterance.step
    scores_q6 = later.scores_q6[max(0, start - frames_per_second // 5) : start + OPENING_SECONDS * frames_per_second]
    config = SearchConfig(BEAM * Q6, 500, len(scores_q6), filler_cost_q6=round(FILLER_FRAME_COST * Q6))
    search = Search(graph, model.unit_count, config)
    search.push(scores_q6 - scores_q6.max(axis=1, keepdims=True))
    spans = search.trace(FINAL)
    if not (spoken := read_trace(spans, graph.words).spoken):
        return math.inf
    opening = spoken[-1]
    score_q6 = spans[spans[:, 1] == opening.end, 2][-1]
    return float((SHORT_PHRASE_DEFICIT - score_q6 / Q6) / (opening.end - opening.start))


def takes_back(later: Evidence, sentence: Hypothesis, grammar: Grammar) -> bool:
    """Whether the later speech opens with a retraction, or with a word that would have gone on with the sentence."""
    openings = _retractions(grammar.model) + _continuations(grammar, sentence)
    return bool(openings) and opening_deficit(later, openings, grammar.model) < MOST_DEFICIT
