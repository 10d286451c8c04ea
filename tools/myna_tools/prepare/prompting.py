"""Chooses sentences of a grammar to record, so that every word is said several times."""

import random
from collections import Counter

from myna.search.graph import WordGraph

LEAST_REPEATS = 3


def _shortest_ways(graph: WordGraph) -> tuple[dict[int, list[str]], dict[int, int]]:
    """The words that lead to each node, and how many more end a sentence from it."""
    ways: dict[int, list[str]] = {0: []}
    sources: dict[int, list[int]] = {}
    for node in (waiting := [0]):
        for word, target in graph.arcs[node].items():
            sources.setdefault(target, []).append(node)
            if target not in ways:
                ways[target] = [*ways[node], word]
                waiting.append(target)
    to_end = dict.fromkeys(graph.finals, 0)
    for node in (waiting := sorted(graph.finals)):
        for source in sources.get(node, ()):
            if source not in to_end:
                to_end[source] = to_end[node] + 1
                waiting.append(source)
    return ways, to_end


def draw_prompts(graph: WordGraph, seed: str, repeats: int = LEAST_REPEATS) -> list[list[str]]:
    """Each sentence goes through the word that is furthest behind, and picks up others that are wanted on its way."""
    chance, (ways, to_end) = random.Random(seed), _shortest_ways(graph)
    places: dict[str, list[int]] = {}
    entries: dict[int, list[tuple[int, str]]] = {}
    for node in ways:
        for word, target in graph.arcs[node].items():
            places.setdefault(word, []).append(node)
            if len(ways[node]) < len(ways[target]) + 2 and node < target:  # so that going back ends
                entries.setdefault(target, []).append((node, word))
    counts, prompts = Counter(dict.fromkeys(places, 0)), []

    def need(word: str) -> float:
        return max(0, repeats - counts[word]) + chance.random()

    while counts[word := max(places, key=need)] < repeats:
        node = chance.choice(places[word])
        words, ahead = [word], graph.arcs[node][word]
        while node in entries:
            node, before = max(entries[node], key=lambda entry: need(entry[1]))
            words.insert(0, before)
        words = ways[node] + words
        counts.update(words)
        while True:
            arcs = graph.arcs[ahead]
            useful = [each for each in arcs if counts[each] < repeats and len(words) < 20]
            nearer = [each for each in arcs if to_end[arcs[each]] < to_end[ahead]]
            if not useful and not nearer:
                break
            words.append(after := max(useful or nearer, key=need))
            counts[after] += 1
            ahead = arcs[after]
        prompts.append(words)
    chance.shuffle(prompts)
    return prompts
