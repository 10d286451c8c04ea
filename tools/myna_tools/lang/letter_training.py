"""Trains the network that guesses pronunciations, on the language's lexicon."""

import logging
from collections import Counter
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from myna.model.letter_to_sound import LETTERS_EACH_SIDE, SOUNDS_REMEMBERED, LetterToSound, contexts, encode_letters
from myna.search.graph import SILENCE, Phones
from myna_tools.lang.language import Language

log = logging.getLogger(__name__)

WIDTH = 256
BATCHES = 2500
EPOCHS = 8, 30  # at least and at most
BATCH_LETTERS = 1024
RAREST_SOUND = 3e-5  # of the letters
HELD_OUT_ONE_IN = 50


def _align_letters(
    letters: NDArray[np.intp], phones: NDArray[np.intp], scores: NDArray[np.float64]
) -> NDArray[np.intp]:
    """The best pair of phones for each letter, in words of equal lengths. `scores` is letter, phone, phone."""
    words, length, phone_count = np.arange(len(letters)), letters.shape[1], phones.shape[1]
    padded = np.pad(phones, ((0, 0), (2, 0)))
    last, before, none = padded[:, 1:], padded[:, :-1], np.zeros_like(padded[:, 1:])
    pairs = np.array([[none, none], [last, none], [before, last]])  # phones taken, place in pair, word, phones so far
    best = np.full((len(letters), phone_count + 3), -np.inf)
    best[:, 2], taken = 0, []
    for at in range(length):
        earlier = np.stack([best[:, 2 - count : best.shape[1] - count] for count in range(3)])
        options = earlier + scores[letters[:, at, None], pairs[:, 0], pairs[:, 1]]
        best[:, 2:] = options.max(axis=0)
        taken.append(options.argmax(axis=0))
    chosen, so_far = np.zeros((len(letters), length, 2), np.intp), np.full(len(letters), phone_count)
    for at in reversed(range(length)):
        count = taken[at][words, so_far]
        chosen[:, at] = pairs[count, :, words, so_far]
        so_far -= count
    return chosen


def _letter_sounds(entries: dict[str, Phones], alphabet: str, phone_count: int) -> dict[str, list[Phones]]:
    """Gives each letter its phones, by Viterbi training from how often letters and phones share a word."""
    groups: dict[tuple[int, int], list[str]] = {}
    for word, spelling in entries.items():
        if len(spelling) <= 2 * len(word):
            groups.setdefault((len(word), len(spelling)), []).append(word)
    tables = [
        (np.array([[alphabet.index(each) for each in word] for word in words]), np.array([entries[w] for w in words]))
        for words in groups.values()
    ]
    counts = np.full((len(alphabet), phone_count, phone_count), 0.1)
    for letters, phones in tables:
        nearest = np.arange(letters.shape[1]) * phones.shape[1] // letters.shape[1]
        np.add.at(counts[..., SILENCE], (letters, phones[:, nearest]), 1)
    counts[:, SILENCE, SILENCE] = counts.sum(axis=(1, 2)) / 8
    for _ in range(4):
        scores = np.log(counts / counts.sum(axis=(1, 2), keepdims=True))
        aligned = [_align_letters(letters, phones, scores) for letters, phones in tables]
        counts = np.full_like(counts, 0.1)
        for (letters, _), pairs in zip(tables, aligned, strict=True):
            np.add.at(counts, (letters, pairs[..., 0], pairs[..., 1]), 1)
    return {
        word: list(map(tuple, pairs))
        for words, group in zip(groups.values(), aligned, strict=True)
        for word, pairs in zip(words, group.tolist(), strict=True)
    }


def _fit(rows: torch.Tensor, targets: torch.Tensor, symbols: int, sound_count: int) -> list[NDArray[np.float32]]:
    torch.set_num_threads(1)  # training forks later, which OpenMP's threads do not survive
    torch.manual_seed(0)
    embed = nn.EmbeddingBag(rows.shape[1] * symbols, WIDTH, mode="sum")
    nn.init.normal_(embed.weight, std=0.05)
    hidden, output = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, sound_count)
    network = nn.Sequential(embed, nn.ReLU(), hidden, nn.ReLU(), output)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    epochs = int(np.clip(BATCHES * BATCH_LETTERS // len(rows), *EPOCHS))
    batches = [batch for _ in range(epochs) for batch in torch.split(torch.randperm(len(rows)), BATCH_LETTERS)]
    for done, batch in enumerate(batches):
        optimiser.param_groups[0]["lr"] = 0.006 * (1 - done / len(batches))
        optimiser.zero_grad()
        nn.functional.cross_entropy(network(rows[batch]), targets[batch]).backward()  # type: ignore[no-untyped-call]
        optimiser.step()
    layers = [embed.weight, *(torch.vstack([layer.weight.T, layer.bias]) for layer in (hidden, output))]
    return [layer.detach().numpy() for layer in layers]


def train_letter_to_sound(language: Language) -> dict[str, Any]:
    """The arrays of the model's file, and `accuracy`: the share of held-out words that it gets wholly right."""
    entries = {word: language.spell(word)[0] for word in language.lexicon}
    held_out = {word: language.spell(word) for word in list(entries)[::HELD_OUT_ONE_IN]}
    alphabet = "".join(sorted(set("".join(entries))))
    aligned = _letter_sounds({w: p for w, p in entries.items() if w not in held_out}, alphabet, len(language.phones))
    common = Counter(sound for sounds in aligned.values() for sound in sounds)
    sounds = sorted(
        {
            (SILENCE, SILENCE),
            *(sound for sound, count in common.items() if count > max(2, RAREST_SOUND * common.total())),
        }
    )
    numbers = {sound: number for number, sound in enumerate(sounds)}
    words = [word for word in aligned if all(sound in numbers for sound in aligned[word])]

    letters, symbols = encode_letters(words, alphabet), max(len(alphabet) + 1, len(sounds))
    said = np.zeros_like(letters)
    for row, word in zip(said, words, strict=True):
        row[SOUNDS_REMEMBERED : SOUNDS_REMEMBERED + len(word)] = [numbers[each] for each in reversed(aligned[word])]
    rows, targets = [], []
    for at in range(letters.shape[1] - 2 * LETTERS_EACH_SIDE):
        going = letters[:, LETTERS_EACH_SIDE + at] > 0
        rows.append(contexts(letters[going], said[going], at, symbols))
        targets.append(said[going, SOUNDS_REMEMBERED + at])
    layers = _fit(
        torch.from_numpy(np.concatenate(rows)), torch.from_numpy(np.concatenate(targets)), symbols, len(sounds)
    )

    stored: dict[str, Any] = {"alphabet": alphabet, "sounds": np.array(sounds, np.int16)}
    layers[0][np.bincount(np.concatenate(rows).ravel(), minlength=len(layers[0])) == 0] = 0  # unused rows compress away
    for name, layer in zip(("embeddings", "hidden", "output"), layers, strict=True):
        scales = np.abs(layer).max(axis=1, keepdims=True) / 127 + np.float32(1e-12)
        stored |= {name: np.rint(layer / scales).astype(np.int8), f"{name}_scales": scales}
    guesses = LetterToSound.from_arrays(stored).guess(held_out)
    accuracy = float(np.mean([guesses.get(word) in spellings for word, spellings in held_out.items()]))
    log.info("letter to sound: %.1f%% of %d held-out words wholly right", 100 * accuracy, len(held_out))
    return stored | {"accuracy": accuracy}
