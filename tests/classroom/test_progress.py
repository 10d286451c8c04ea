import csv
import io
import sqlite3
from contextlib import closing

import pytest

from killed_writes import kill_during_writes
from myna import MynaError
from myna.classroom.lessons import parse_lesson
from myna.classroom.progress import Attempt, Progress
from myna.classroom.reports import class_report, export_csv
from myna.tones.voices import Voice, VoiceStore, default_folder

VOICE = Voice(20, 9.0, 8.0)


@pytest.fixture
def progress(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    return Progress(tmp_path / "classroom")


def attempt(learner="Ana", heard=2, lesson="a.csv"):
    return Attempt(learner, VOICE, lesson, "麻", "má", heard == 2, [("ma", 2, heard, heard == 2)])


def exported(progress):
    return list(csv.DictReader(io.StringIO(export_csv(progress).decode("utf-8-sig"))))


def test_verdicts_and_the_voice_outlive_the_process(progress):
    assert (progress.names(), progress.path.exists()) == ([], False)
    for each in (attempt(heard=3), attempt("ANA"), attempt(lesson="other")):
        progress.record(each)
    learner = Progress(progress.path.parent).learner(" ana ", "a.csv")
    assert (learner.name, learner.voice, learner.histories) == ("Ana", VOICE, {("麻", "má"): [False, True]})


@pytest.mark.parametrize("name", ["", " ", "\u200b", "a" * 41, "a\0", "\ud800"], ids=ascii)
def test_a_bad_name_is_refused(progress, name):
    with pytest.raises(MynaError, match="1 to 40 printable"):
        progress.learner(name, "a.csv")


def test_a_speakers_range_is_taken_over_and_deleting_leaves_no_trace(progress):
    speakers = VoiceStore(default_folder())
    speakers.save("Zebedee", Voice(30, 1.0, 5.0))
    assert progress.learner("zebedee", "a.csv").voice == speakers.load("Zebedee") == Voice(30, 1.0, 5.0)
    for name in ("Zebedee", "Ana"):
        progress.record(attempt(name))
    progress.delete("ZEBEDEE")
    assert [row["learner"] for row in exported(progress)] == progress.names() == ["Ana"]
    assert b"zebedee" not in progress.path.read_bytes().lower()
    assert not speakers.path("Zebedee").exists()


def test_the_report_adds_up_learners_and_confusions(progress, grader):
    lessons = [parse_lesson("characters,pinyin\n麻,ma2\n马,ma3", "a.csv", "a.csv", grader.model)]
    assert class_report(progress, lessons)["class"]["attempts"] == 0
    for name, heard in (("Ana", 3), ("Ana", 2), ("Bo", 2), ("Bo", 3), ("Bo", 4)):
        progress.record(attempt(name, heard))
    report = class_report(progress, lessons)
    figures = [
        (each["attempts"], each["right"], each["known_items"]) for each in (*report["learners"], report["class"])
    ]
    assert figures == [(2, 1, [1]), (3, 1, [0]), (5, 2, [1])]
    assert report["class"]["confusions"] == [[0] * 5, [0, 2, 2, 1, 0], *[[0] * 5] * 3]


def test_text_stays_text_in_the_database_and_the_export(progress):
    names = ["+1", "-1", "=1+1", "@SUM(A1)", "a'); DROP TABLE learners;--", 'b",=1', "李雷"]
    for name in names:
        progress.record(attempt(name, lesson="=x.csv"))
    rows = exported(progress)
    assert [row["learner"] for row in rows] == [*(f"'{name}" for name in names[:4]), *names[4:]]
    assert {(row["lesson"], row["characters"], row["verdict"]) for row in rows} == {("'=x.csv", "麻", "right")}


@pytest.mark.parametrize(("fault", "cause"), [("max_page_count = 1", "disk is full"), ("query_only = ON", "readonly")])
def test_attempts_wait_in_memory_while_the_disk_refuses_them(progress, monkeypatch, fault, cause):
    progress.record(attempt())
    with monkeypatch.context() as patch:
        patch.setattr("myna.classroom.progress.SETTINGS", f"PRAGMA {fault};")
        progress.record(attempt("Bo", lesson="long" * 2000))
        assert cause in progress.warning
        assert progress.learner("Ana", "a.csv").voice == VOICE
        assert progress.names() == ["Ana", "Bo"]
    progress.record(attempt())
    assert (progress.warning, [row["learner"] for row in exported(progress)]) == (None, ["Ana", "Ana", "Bo"])


def test_closing_saves_the_waiting_attempts_or_says_that_they_are_lost(progress, caplog):
    progress.path.parent.touch()
    progress.record(attempt())
    progress.close()
    assert "still cannot be written: 1" in caplog.text
    progress.path.parent.unlink()
    progress.close()
    assert len(exported(Progress(progress.path.parent))) == 1


def test_speakers_are_limited_and_known_ones_go_on(tmp_path, monkeypatch):
    monkeypatch.setattr("myna.tones.voices.MOST_SPEAKERS", 2)
    speakers = VoiceStore(tmp_path)
    with pytest.raises(MynaError, match="up to 500 characters"):
        speakers.load("a" * 501)
    for name in ("Ana", "Bo", "ANA"):
        speakers.save(name, VOICE)
    for refused in (speakers.load, lambda name: speakers.save(name, VOICE)):
        with pytest.raises(MynaError, match="already 2 speakers"):
            refused("Cy")
    assert (speakers.load("Bo"), len(list(tmp_path.iterdir()))) == (VOICE, 2)


@pytest.mark.parametrize("cause", ["not a database", "it has schema 2"])
def test_a_damaged_or_newer_database_is_left_as_it_is(progress, cause):
    progress.record(attempt())
    with closing(sqlite3.connect(progress.path)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (1,)
        database.execute("PRAGMA user_version = 2")
    if cause == "not a database":
        progress.path.write_text("rubbish" * 100)
    before = progress.path.read_bytes()
    assert progress.learner("Ana", "a.csv").name == "Ana"
    progress.record(attempt())
    assert cause in progress.warning
    assert progress.path.read_bytes() == before


@pytest.mark.parametrize("kills", [2, pytest.param(200, marks=pytest.mark.slow)])
def test_a_kill_loses_at_most_the_attempt_in_hand(tmp_path, kills):
    outcomes = kill_during_writes(tmp_path, kills)
    assert (+outcomes).keys() == {"kills", "kills inside a write"}
