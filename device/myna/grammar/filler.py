"""Lets a grammar hear through polite filler, such as "could I please have" and "that's all", and its `skip_words`.

Filler is made of ordinary arcs with a cost, whose words are no part of the sentence.
"""

from collections.abc import Collection, Mapping
from itertools import islice, product

from myna.base.errors import DocumentError
from myna.base.text import join_words, split_words
from myna.grammar.automaton import Automaton
from myna.grammar.definitions import DefinitionReader
from myna.grammar.determinizing import SentenceGraph
from myna.grammar.expressions import Choice, Expression, Sequence, Source, Tagged, Word
from myna.grammar.joining import Joiner
from myna.search.graph import HESITATION, Phones, WordGraph
from myna.search.viterbi import Q6

COST = 8  # for each phrase, so that the grammar's own words come first
COST_BESIDE_NEGATION = 6  # so that "I would" must fit clearly better than "I wouldn't"
MOST_STAND_INS = 4  # nodes to which a request may lead
MOST_REQUEST_WORDS = 500
MOST_SKIP_PHRASES = 100
MOST_WAYS = 4  # to pronounce one of them
MOST_SKIP_PHONES = 40_000  # inside sentences, in the whole graph
REQUEST_ENDS = "+"  # marks that place in the graph of opening phrases


class Filler:
    """`words` need pronouncing before `add_to` is called."""

    def __init__(self, source: Source, automaton: Automaton) -> None:
        self._language, self._warnings = automaton.language, source.warnings
        self._own_words = set(automaton.vocabulary.lines)
        table = self._language.table("filler")
        self.hesitations, self._negations = set(table.get("hesitations", ())), set(table.get("negations", ()))
        self._opening = self._graph_of(self._part("before"), Sequence([self._part("requests"), Word(REQUEST_ENDS, 0)]))
        self._closing = self._graph_of(self._part("after"))
        self.skip_phrases = self._read_skip_words(source, automaton)
        self.words = {word for graph in (self._opening, self._closing) for arcs in graph.arcs for word in arcs}
        self.words.discard(REQUEST_ENDS)
        self.stand_ins: list[list[str]] = []  # the grammar's own requests, which any other may take the place of
        self._phones: dict[str, list[Phones]] = {}

    def _part(self, name: str) -> Expression:
        node = self._language.section("filler").get(name)
        return DefinitionReader({}).templates(node) if node else Choice([])

    def _graph_of(self, *parts: Expression) -> WordGraph:
        source = Source(self._language.code, intents=[Tagged("intent", "", Choice([*parts, Word(REQUEST_ENDS, 0)]))])
        graph = Automaton(source, self._language.numbers).word_graph()
        del graph.arcs[0][REQUEST_ENDS]  # it kept the graph from being empty
        return graph

    def _read_skip_words(self, source: Source, automaton: Automaton) -> list[list[str]]:
        if not (written := source.skip_words):
            return []
        forms = Joiner(automaton.look_up).forms(written, written.line)
        if len(forms) > MOST_SKIP_PHRASES or any(part.tags or part.whole for form in forms for part in form):
            raise DocumentError(f"skip_words may hold {MOST_SKIP_PHRASES} phrases, and no slots", written.line)
        phrases = [words for form in forms for part in form if (words := split_words(part.text))]
        for phrase in phrases:
            if not self._negations.isdisjoint(phrase):
                raise DocumentError(f"'{join_words(phrase)}' has a negation, which is never skipped", written.line)
            for word in phrase:
                automaton.vocabulary.add(word, written.line, in_value=False)
        return phrases

    def _arc_name(self, word: str) -> str | None:
        """A negation stays in the sentence, which then has no meaning: so it is heard, and not taken for filler."""
        if word not in self._phones:
            return None
        # With a space after it, it is never the grammar's own word.
        name = word + " " * (word in self._own_words) if word in self._negations else HESITATION + word
        self._phones[name] = self._phones[word]
        return name

    def _find_requests(self, graph: WordGraph) -> list[int]:
        """The nodes after the grammar's own requests."""
        nodes: dict[int, None] = {}
        waiting: list[tuple[int, int, list[str]]] = [(0, 0, [])]
        for at, node, words in waiting:
            if len(waiting) > MOST_REQUEST_WORDS:
                self.stand_ins.clear()
                return []
            if REQUEST_ENDS in self._opening.arcs[at] and node not in graph.finals:  # filler alone is no sentence
                nodes[node] = None
                self.stand_ins.append(words)
            for word, following in self._opening.arcs[at].items():
                if word in graph.arcs[node] and word not in self._negations:
                    waiting.append((following, graph.arcs[node][word], [*words, word]))
        return list(nodes)[:MOST_STAND_INS]

    def _add_opening(self, graph: WordGraph, own: WordGraph) -> None:
        """Follows the grammar's own words alongside, so as not to add a second path for its own requests."""
        requests = self._find_requests(own)
        waiting: list[tuple[int, int | None]] = [(0, 0)]
        nodes = {waiting[0]: 0}
        for at, own_node in waiting:
            arcs = graph.arcs[nodes[at, own_node]]
            for word, following in self._opening.arcs[at].items():
                if not (name := self._arc_name(word)):
                    continue
                place = following, None if own_node is None else own.arcs[own_node].get(word)
                ends_request = REQUEST_ENDS in self._opening.arcs[following]
                if place not in nodes:
                    nodes[place] = _add_node(graph, restarts=ends_request or following in self._opening.finals)
                    waiting.append(place)
                arcs[name] = nodes[place]
                for target in requests if ends_request and place[1] not in requests else ():
                    name += HESITATION  # a node has one arc for each name
                    arcs[name], self._phones[name] = target, self._phones[word]
        graph.costs_q6.update({(0, name): COST * Q6 for name in graph.arcs[0].keys() - own.arcs[0].keys()})

    def _add_closing(self, graph: WordGraph) -> None:
        if not self._closing.arcs[0]:
            return
        first = len(graph.arcs)
        for arcs in self._closing.arcs:
            names = ((self._arc_name(word), target) for word, target in arcs.items())
            graph.arcs.append({name: first + target for name, target in names if name})
        for node in graph.finals:
            if graph.arcs[node]:
                graph.back_offs[node] = first, COST * Q6
            else:  # with a back-off it would seem that the sentence can go on
                graph.arcs[node] = dict(graph.arcs[first])
                graph.costs_q6.update({(node, name): COST * Q6 for name in graph.arcs[first]})
        graph.finals.update(first + node for node in self._closing.finals)

    def _add_skip_words(self, graph: WordGraph, places: Collection[int]) -> None:
        names = []
        for phrase in self.skip_phrases:
            names.append(f"{HESITATION}{' '.join(phrase)}{HESITATION * (MOST_STAND_INS + 1)}")
            ways = islice(product(*(self._phones[word] for word in phrase)), MOST_WAYS)
            self._phones[names[-1]] = [sum(way, ()) for way in ways]
        most_places = MOST_SKIP_PHONES // sum(len(way) for name in names for way in self._phones[name])
        if len(places) > most_places:
            self._warnings.append("the grammar is so large that skip_words are not heard inside a sentence")
            places = sorted(graph.finals, reverse=True)[:most_places]
        for node in {0, *places}:
            target = node or _add_node(graph, restarts=True)
            graph.arcs[node] |= dict.fromkeys(names, target)
            graph.costs_q6.update({(node, name): COST * Q6 for name in names})

    def add_to(
        self, own: SentenceGraph, phones: Mapping[str, list[Phones]]
    ) -> tuple[WordGraph, dict[str, list[Phones]]]:
        """The graph with filler, and the phones of all its words."""
        self._phones = dict(phones)
        changed = own.between_values | {0} if self.skip_phrases else {0}
        arcs = [dict(each) if node in changed else each for node, each in enumerate(own.arcs)]
        graph = WordGraph(arcs, set(own.finals))
        self._add_opening(graph, own)
        self._add_closing(graph)
        for node in range(len(own.arcs), len(graph.arcs)):
            skipped = [name for name in graph.arcs[node] if name.startswith(HESITATION)]
            if len(skipped) < len(graph.arcs[node]):
                graph.costs_q6.update({(node, name): COST_BESIDE_NEGATION * Q6 for name in skipped})
        if self.skip_phrases:
            self._add_skip_words(graph, own.between_values | graph.finals)
        unused = self.words - self._own_words - self._negations
        return graph, {word: ways for word, ways in self._phones.items() if word not in unused}


def _add_node(graph: WordGraph, restarts: bool) -> int:
    """After a whole phrase of filler, whatever starts a sentence may follow."""
    if restarts:
        graph.back_offs[len(graph.arcs)] = 0, 0
    graph.arcs.append({})
    return len(graph.arcs) - 1
