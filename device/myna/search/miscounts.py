"""Lets the search hear a code with a digit too few or too many, which it would otherwise bend to the right length."""

from dataclasses import replace

from myna.search.graph import HESITATION, WordGraph
from myna.search.viterbi import Q6

FEWEST_CHOICES = 5
COST = 2  # so that the right length wins a tie


def with_miscounts(words: WordGraph) -> WordGraph:
    """Where three places in a row offer the same choice, the first may be skipped and the second repeated.

    Such a sentence is not in the grammar, so it has no meaning.
    """

    def choice(node: int) -> tuple[dict[str, int], int] | None:
        """Its words, and the one node to which they all lead."""
        if len(words.arcs[node]) < FEWEST_CHOICES or node in words.finals or node in back_offs:
            return None
        arcs = {word: target for word, target in words.arcs[node].items() if not word.startswith(HESITATION)}
        targets = set(arcs.values())
        return (arcs, targets.pop()) if len(arcs) >= FEWEST_CHOICES and len(targets) == 1 else None

    back_offs = dict(words.back_offs)
    for node in range(len(words.arcs)):
        first = choice(node)
        second = first and choice(first[1])
        third = second and choice(second[1])
        if first and second and third and first[0].keys() == second[0].keys() == third[0].keys():
            back_offs[node] = back_offs[second[1]] = first[1], COST * Q6
    return replace(words, back_offs=back_offs)
