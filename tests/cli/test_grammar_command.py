import json

import pytest

from helpers import EXAMPLES, TICKETS, json_lines, run_myna


@pytest.mark.parametrize("name", ["clinic", "menu"])
def test_the_examples_pass_their_cases(name):
    done = run_myna("grammar", "test", EXAMPLES / name / f"{name}.yaml", EXAMPLES / name / "cases.yaml")
    assert done.returncode == 0, done.stdout


def test_a_table_of_cases_with_a_recording_and_a_failure(tmp_path):
    order = json_lines(run_myna("recognize", "-g", TICKETS, "--json", EXAMPLES / "synthesised-order.flac"))[0]
    recording = f"\t{EXAMPLES / 'synthesised-order.flac'}\t{order['intent']}\t{json.dumps(order['slots'])}"
    (cases := tmp_path / "cases.tsv").write_text(f"text\tpath\tintent\tslots\n{recording}\nyes\t\tcancel\t\n")
    done = run_myna("grammar", "test", TICKETS, cases)
    assert done.returncode == 1
    assert done.stdout.splitlines() == [f"{cases}:3: yes: wanted cancel(), got confirm()", "1 of 2 cases passed"]


def test_parse_and_check_report_two_meanings():
    clinic = EXAMPLES / "clinic/clinic.yaml"
    [line] = json_lines(run_myna("grammar", "parse", clinic, "--json", stdin=b"i'm here to see doctor smith\n"))
    assert line["reason"] == "ambiguous"
    assert [each["slots"] for each in line["alternatives"]] == [{"doctor": "D4"}, {"doctor": "D5"}]
    assert "sound the same: doctor='D4' or doctor='D5'" in run_myna("grammar", "check", clinic).stdout


def test_import_writes_a_grammar_and_overwrites_nothing(tmp_path):
    (source := tmp_path / "sentences.ini").write_text("[Go]\ngo (1..3){n}\n")
    assert run_myna("grammar", "import", source, "-o", tmp_path / "g.yaml").returncode == 0
    assert run_myna("grammar", "parse", tmp_path / "g.yaml", "go two").stdout == "Go(n=2)\n"
    assert "exists already" in run_myna("grammar", "import", source, "-o", tmp_path / "g.yaml").stderr
