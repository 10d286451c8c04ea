"""What users stored with an earlier release still opens whole, and can be used."""

import csv
import shutil
from dataclasses import astuple
from pathlib import Path

import pytest

import myna
from myna.audio.files import read_audio
from myna.classroom.drill import Drill
from myna.classroom.lessons import parse_lesson
from myna.classroom.progress import Progress
from myna.classroom.reports import export_csv
from myna.tones.voices import VoiceStore

HERE = Path(__file__).parent
GRAMMAR = 'language: xx\nintents: {say: ["{word:first} [{word:second}]"]}\nslots: {word: [cancel, "yes", "no"]}'
VERDICTS = [
    ["Ana", "week-1", "北京", "bei", "3", "4", "wrong"],
    ["Ana", "week-1", "北京", "jing", "1", "3", "wrong"],
    ["Ana", "week-1", "北京", "bei", "3", "3", "right"],
    ["Ana", "week-1", "北京", "jing", "1", "1", "right"],
    ["Zoë", "week-1", "背景", "bei", "4", "4", "right"],
    ["Zoë", "week-1", "背景", "jing", "3", "3", "right"],
]


@pytest.fixture
def data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    return shutil.copytree(HERE / "0.2.0/myna", tmp_path / "myna")


def verdicts(progress):
    columns = "learner", "lesson", "characters", "syllable", "wanted_tone", "heard_tone", "verdict"
    rows = csv.DictReader(export_csv(progress).decode("utf-8-sig").splitlines())
    return [[row[column] for column in columns] for row in rows]


@pytest.mark.parametrize("kind", ["gmm", "hybrid"])
def test_a_model_hears_what_it_did_in_its_own_release(kind):
    grammar = myna.Grammar("g.yaml", HERE / "0.2.0" / kind, GRAMMAR)
    [result] = myna.Recognizer(grammar, threshold=0).recognize(HERE / "synthesised-yes-cancel.flac")
    assert (result.status, result.slots) == ("ok", {"first": "yes", "second": "cancel"})


def test_a_model_gets_todays_refusals():
    def statuses(text):
        recognizer = myna.Recognizer(myna.Grammar("g.yaml", HERE / "0.2.0/hybrid", text))
        return [each.status for each in myna.standing(recognizer.recognize(HERE / "synthesised-yes-cancel.flac"))]

    assert statuses(GRAMMAR) == ["ok"]
    assert statuses('language: xx\nintents: {say: ["cancel no"]}') == ["rejected"]


def test_a_speakers_range_goes_on_being_learned(data_folder, order):
    store = VoiceStore(data_folder / "voices")
    assert astuple(store.load("小明")) == pytest.approx((23, 12.6829139, 12.7624671))
    myna.ToneGrader().grade(order, speaker="小明")
    assert store.load("小明").syllables > 23


def test_progress_is_all_there(data_folder):
    progress = Progress(data_folder / "classroom")
    assert verdicts(progress) == VERDICTS
    learner = progress.learner("ANA", "week-1")
    assert (learner.name, astuple(learner.voice)) == ("Ana", pytest.approx((4, 12.9360132, 5.9691705)))
    assert learner.histories == {("北京", "běi jīng"): [False, True]}


def test_progress_takes_new_attempts(data_folder, grader, beijing):
    progress = Progress(data_folder / "classroom")
    lesson = parse_lesson("characters\n北京", "week-2", "week-2.csv", grader.model)
    Drill(grader, lesson, progress.learner("Zoë", lesson.name), progress.record).hear(read_audio(beijing))
    *old, bei, jing = verdicts(Progress(data_folder / "classroom"))
    assert old == VERDICTS
    assert [bei[:4], jing[:4]] == [["Zoë", "week-2", "北京", "bei"], ["Zoë", "week-2", "北京", "jing"]]
