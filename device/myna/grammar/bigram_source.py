"""Reads a bigram model in the ARPA format, as a grammar of any sequence of its words."""

import math
import re
from dataclasses import dataclass, field

from myna.base.errors import DocumentError
from myna.base.text import split_words, starts_with_number
from myna.grammar.expressions import Choice, Repeat, Source, Tagged, Word
from myna.search.graph import WordGraph
from myna.search.viterbi import Q6

START, END, UNKNOWN = "<s>", "</s>", "<unk>"
NEVER_LOG10 = -99
INTENT = "sentence"
WEIGHT = 3.0  # against the acoustic scores, which overstate their evidence
HIGHEST_COST = 200

# For one word or two: log10 of the probability and of the back-off weight.
Grams = dict[tuple[str, ...], tuple[float, float]]


@dataclass
class Bigram(Source):
    word_graph: WordGraph = field(default_factory=lambda: WordGraph([], set()))


def _word(text: str, line: int) -> str:
    words = [text.lower()] if text.lower() in (START, END, UNKNOWN) else split_words(text)
    if len(words) != 1 or starts_with_number(words[0]):
        raise DocumentError(f"'{text}' is not one word in letters", line)
    return words[0]


def read_grams(text: str) -> tuple[Grams, dict[str, int]]:
    """Also gives the line of each word."""
    grams: Grams = {}
    lines: dict[str, int] = {}
    order = 0
    for line, row in enumerate(map(str.strip, text.splitlines()), 1):
        if heading := re.fullmatch(r"\\(\d)-grams:", row):
            if (order := int(heading[1])) > 2:
                raise DocumentError("only unigrams and bigrams can be used; make the model with order 2", line)
        elif row == "\\end\\" and lines:
            return grams, lines
        elif row and order:
            chance, *rest = row.split()
            try:
                logs = float(chance), float(" ".join(rest[order:]) or 0)
            except ValueError:
                logs = math.nan, 0
            if len(rest) < order or not math.isfinite(sum(logs)):
                raise DocumentError(f"expected a log probability, {order} words and perhaps a back-off weight", line)
            words = tuple(_word(each, line) for each in rest[:order])
            if words in grams or (order == 2 and not all((word,) in grams for word in words)):
                raise DocumentError(f"'{' '.join(words)}' is given twice, or has a word that is no unigram", line)
            grams[words] = logs
            if order == 1 and words[0] not in (START, END, UNKNOWN):
                lines[words[0]] = line
    raise DocumentError("this is not a whole ARPA file, with words under \\1-grams: and \\end\\ as its last line")


def _cost_q6(log10: float) -> int:
    return round(Q6 * min(max(0, -log10 * math.log(10) * WEIGHT), HIGHEST_COST))


def parse_bigram(text: str) -> Bigram:
    """There is a node for the start, and one after each word, where speech may end. The last has the unigrams."""
    grams, lines = read_grams(text)
    nodes = {word: node for node, word in enumerate([START, *lines])}
    unigrams = len(nodes)
    graph = WordGraph([{} for _ in range(unigrams + 1)], set(range(1, unigrams)), is_bigram=True)
    for (*before, word), (log10, _) in grams.items():
        node = nodes.get(before[0]) if before else unigrams
        if word in lines and node is not None and log10 > NEVER_LOG10:
            graph.arcs[node][word], graph.costs_q6[node, word] = nodes[word], _cost_q6(log10)
    for word, node in nodes.items():
        if (back_off_log10 := grams.get((word,), (0, 0))[1]) > NEVER_LOG10:
            graph.back_offs[node] = unigrams, _cost_q6(back_off_log10)
    if not graph.back_offs:
        graph.arcs.pop()
    if not graph.arcs[0] and 0 not in graph.back_offs:
        raise DocumentError("no sentence can be said in this grammar")
    any_word = Choice([Word(word, line) for word, line in lines.items()])
    return Bigram(intents=[Tagged("intent", INTENT, Repeat(any_word))], word_graph=graph)
