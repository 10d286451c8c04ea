"""Input past a limit is refused by name, by a process that has little memory and time."""

import resource
import zipfile

import numpy as np
import pytest
import soundfile

from helpers import TICKETS, json_lines, run_myna
from myna import Grammar, GrammarError, MynaError
from myna.base.manifests import parse_table
from myna.model.lexicon import look_up
from myna.search import graph


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (400_000_000,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def intent(template, more=""):
    return f'intents:\n  a: "{template}"\n{more}'


def words(count):
    return [str(number).translate(str.maketrans("0123456789", "bakedstoil")) for number in range(count)]


LAUGHS = "a0: &a0 [ha]\n" + "".join(f"a{at + 1}: &a{at + 1} [{f'*a{at}, ' * 9}]\n" for at in range(30))
OVERSIZED = {
    "limit of 4 MB": lambda: "#" * 4_000_001,
    "aliases written out": lambda: LAUGHS,
    "200,000 words and signs": lambda: intent("[go]" + " ," * 1_000_000),
    "200,000 names and values": lambda: "intents: [" + '"",' * 1_000_000 + "]",
    "60,000 different words": lambda: intent(" ".join(words(60_001))),
    "4,000 parts": lambda: intent(" ".join(["[go]"] * 65_000)),
    "400,000 phones": lambda: intent(" ".join(f"[{word}]" for word in words(1900))),
    "accents": lambda: intent("a" + "\u0301\u0323" * 90_000),
    "this many forms": lambda: "intents:\n  a:\n" + f'  - "{"(a|b)" * 9}"\n' * 4000,
    "nested too deeply": lambda: intent("<0>", "rules:\n" + "".join(f"  {n}: (<{n + 1}>;a)\n" for n in range(300))),
    "did you mean": lambda: intent(
        f"<{'ab' * 90}>", "rules:\n" + "".join(f"  {'ab' * 90}{n}: a\n" for n in range(9000))
    ),
}


@pytest.mark.parametrize("message", OVERSIZED)
def test_an_oversized_grammar(tmp_path, message):
    (tmp_path / "g.yaml").write_text(OVERSIZED[message](), encoding="utf-8")
    done = run_myna("grammar", "check", tmp_path / "g.yaml", preexec_fn=capped)
    assert done.returncode == 2
    assert message in done.stderr


def test_a_search_graph_past_its_limit():
    every_phone = {str(phone): [(phone,)] for phone in range(1, 200)}
    chain = graph.WordGraph([*(dict.fromkeys(every_phone, node + 1) for node in range(120)), {}], {120})
    with pytest.raises(GrammarError, match="too large"):
        graph.compile_graph(chain, every_phone, np.zeros((2, 200, 200), np.int16) + np.arange(200, dtype=np.int16) % 2)


def test_a_long_typed_sentence_is_read_in_one_pass():
    grammar = Grammar("g.gram", text="public <a> = go+;")
    assert grammar.parse("go " * 100_000).intent == "a"


@pytest.mark.parametrize("text", ["path\n" + "a\n" * 1_000_001, "path" + ",c" * 9000 + "\n" + "a\n" * 9000], ids=len)
def test_an_oversized_manifest(text):
    with pytest.raises(MynaError, match="past the limit"):
        parse_table(text, "m.csv", ["path"])


def test_a_lexicon_that_unpacks_without_end(tmp_path):
    with zipfile.ZipFile(tmp_path / "lexicon.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("index", bytes(2_000_000))
    with pytest.raises(ValueError, match="limit"):
        look_up(tmp_path / "lexicon.zip", ["a"])


def test_endless_input_that_is_not_audio():
    [line] = json_lines(run_myna("recognize", "-g", TICKETS, "--json", "/dev/zero", preexec_fn=capped))
    assert line["status"] == "error"


def test_a_pitch_track_of_several_parts_is_one_line(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.sin(np.arange(130 * 16000) * 2 * np.pi * 200 / 16000) / 2, 16000)
    [line] = json_lines(run_myna("pitch", "--json", tmp_path / "a.wav", preexec_fn=capped))
    assert np.allclose(np.diff(line["times"]), 0.01)
    assert len(line["hz"]) == len(line["times"]) == 12998
    assert "median 200 Hz" in run_myna("pitch", tmp_path / "a.wav").stdout
