"""Fuzzes the readers of what people write. An input's first byte picks the reader; fuzz/run starts this.

Each must give a sound result or a MynaError, within the fuzzer's limits on time and memory.
"""

import json
import random
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["myna"]):
    from myna.audio.files import read_at_most
    from myna.base.documents import decode_text, parse_yaml
    from myna.base.errors import MynaError
    from myna.base.manifests import parse_table
    from myna.base.text import split_words
    from myna.grammar import LONGEST_SAMPLE, Grammar, automaton, determinizing
    from myna.grammar.importing import import_grammar
    from myna.grammar.lists import read_entries
    from myna.mandarin.sandhi import expected_tones
    from myna.search.graph import compile_graph
    from myna.search.viterbi import Search, SearchConfig
    from myna.tones.classifier import ToneModel

# Under the sanitizers a grammar takes minutes to reach the real limits.
automaton.MOST_STATES //= 100
automaton.MOST_STEPS //= 100
determinizing.MOST_STEPS //= 100

LISTS = "rules: {r: '[please] go'}\nslots: {s: [york, {say: new street, value: 7}, {range: [1, 200]}]}"
PROMPTS = ToneModel("cmn").dictionary.prompts


def check_grammar(name: str, text: str, table: str = "") -> None:
    grammar = Grammar(name, text=text, slots={"s": read_entries(table, "s.csv")} if table else None)
    chance = random.Random(0)
    for _ in range(3):
        if len(words := split_words(grammar.sample(chance))) < LONGEST_SAMPLE:
            meanings = grammar.meanings(words)
            assert meanings or table or "type" in text  # a type may refuse every value, and an entry may be one word
            assert all(each.intent in grammar.intents for each in meanings)
            json.dumps(list(map(asdict, meanings)), allow_nan=False)
    grammar.parse(text)
    units = grammar.model.units
    graph = compile_graph(grammar.word_graph, grammar.pronunciations, units)
    Search(graph, int(units.max()) + 1, SearchConfig(beam_q6=1, max_active=1, max_frames=1))


def check_import(name: str, text: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_text(text, encoding="utf-8")
        check_grammar("g.yaml", import_grammar([path])[0])


def check_manifest(text: str) -> None:
    assert all(
        {"path", "text"} <= row.keys() for _, row in parse_table(text, "manifest", ["path", "text"], ["speaker"])
    )


def check_prompt(text: str) -> None:
    prompt = PROMPTS.read(text)
    assert len(expected_tones(prompt, PROMPTS.look_up)) == len(prompt)


READERS: dict[bytes, Callable[[str], object]] = {
    b"y": lambda text: check_grammar("g.yaml", text),
    b"j": lambda text: check_grammar("g.gram", text),
    b"a": lambda text: check_grammar("g.arpa", text),
    b"t": lambda text: check_grammar("g.yaml", f"intents: {{a: {json.dumps(text, ensure_ascii=False)}}}\n{LISTS}"),
    b"l": lambda text: check_grammar("g.yaml", f"intents: {{a: '{{s}}'}}\n{LISTS}", text),
    b"i": lambda text: check_import("sentences.ini", text),
    b"h": lambda text: check_import("sentences.yaml", text),
    b"d": parse_yaml,
    b"m": check_manifest,
    b"p": check_prompt,
}


def fuzz(data: bytes) -> None:
    with suppress(MynaError):
        if data[:1] == b"w":
            read_at_most(data[1:], 1)
        elif data[:1] == b"e":
            decode_text(data[1:])
        elif reader := READERS.get(data[:1]):
            reader(data[1:].decode(errors="ignore"))


if __name__ == "__main__":
    atheris.Setup(sys.argv, fuzz)
    atheris.Fuzz()
