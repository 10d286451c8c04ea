"""Word sequences from transcripts, in the ARPA format that the recogniser takes in place of a grammar."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from myna.grammar.bigram_source import END, NEVER_LOG10, START, Grams

DISCOUNT = 0.75

Sentences = Iterable[Sequence[str]]


def _followers(sentences: Sentences) -> dict[str, Counter[str]]:
    followers: dict[str, Counter[str]] = defaultdict(Counter)
    for words in sentences:
        for before, word in pairwise([START, *words, END]):
            followers[before][word] += 1
    return followers


def kneser_ney(sentences: Sentences) -> Grams:
    followers = _followers(sentences)
    histories = Counter(word for counts in followers.values() for word in counts)
    alone = {word: count / histories.total() for word, count in histories.items()}
    grams: Grams = {(END,): (math.log10(alone[END]), 0)}
    for before, counts in followers.items():
        left_over = DISCOUNT * len(counts) / counts.total()
        grams[before,] = math.log10(alone[before]) if before in alone else NEVER_LOG10, math.log10(left_over)
        for word, count in counts.items():
            grams[before, word] = math.log10((count - DISCOUNT) / counts.total() + left_over * alone[word]), 0
    return grams


def word_pairs(sentences: Sentences) -> Grams:
    """Only pairs that were seen can be said, and all that follow a word are equally likely."""
    grams: Grams = {(END,): (NEVER_LOG10, 0)}
    for before, counts in _followers(sentences).items():
        grams[before,] = NEVER_LOG10, NEVER_LOG10
        grams |= {(before, word): (-math.log10(len(counts)), 0) for word in counts}
    return grams


def word_loop(sentences: Sentences) -> Grams:
    """Any word after any other."""
    words = sorted({END, *(word for each in sentences for word in each)})
    return {(START,): (NEVER_LOG10, 0)} | {(word,): (-math.log10(len(words)), 0) for word in words}


def perplexity(grams: Grams, sentences: Sentences) -> float:
    """Words that the model lacks are passed over."""
    logs = [
        grams[before, word][0] if (before, word) in grams else grams.get((before,), (0, 0))[1] + grams[word,][0]
        for words in sentences
        for before, word in pairwise([START, *words, END])
        if (word,) in grams
    ]
    return 10 ** -(sum(logs) / len(logs))


def to_arpa(grams: Grams) -> str:
    orders = [sorted(words for words in grams if len(words) == order) for order in (1, 2)]
    lines = ["\\data\\", *(f"ngram {order}={len(rows)}" for order, rows in enumerate(orders, 1)), "", "\\1-grams:"]
    lines += [f"{grams[words][0]:.4f}\t{words[0]}\t{grams[words][1]:.4f}" for words in orders[0]]
    lines += ["", "\\2-grams:", *(f"{grams[words][0]:.4f}\t{' '.join(words)}" for words in orders[1])]
    return "\n".join([*lines, "", "\\end\\", ""])
