import os

import pytest

from myna.classroom.library import LessonLibrary
from myna.classroom.progress import Attempt, Progress
from myna.tones.voices import Voice
from running_daemon import RunningDaemon

ATTEMPT = Attempt("Ana", Voice(), "a.csv", "麻", "má", True, [("ma", 2, 2, True)])


@pytest.fixture(autouse=True)
def usual_umask():
    umask = os.umask(0o022)
    yield
    os.umask(umask)


def open_to_others(folder):
    return {each.name for each in (folder, *folder.rglob("*")) if each.stat().st_mode & 0o077}


@pytest.mark.parametrize("made_by_hand", [False, True])
@pytest.mark.parametrize("lesson_first", [False, True])
def test_it_is_private_whichever_is_saved_first(tmp_path, grader, lesson_first, made_by_hand):
    folder = tmp_path / "classroom"
    if made_by_hand:
        folder.mkdir()
    library, progress = LessonLibrary(folder, grader.model), Progress(folder)
    steps = [lambda: progress.record(ATTEMPT), lambda: library.add("a.csv", "pinyin\nma2")]
    for step in reversed(steps) if lesson_first else steps:
        step()
        assert open_to_others(folder) == set()


def test_a_folder_that_holds_other_things_keeps_its_permissions(tmp_path):
    (tmp_path / "notes.txt").touch()
    tmp_path.chmod(0o755)
    Progress(tmp_path).record(ATTEMPT)
    assert open_to_others(tmp_path) == {tmp_path.name, "notes.txt"}


def test_starting_the_daemon_closes_an_open_classroom_and_clears_partial_files(tmp_path):
    folder = tmp_path / "myna/classroom"
    Progress(folder).record(ATTEMPT)
    folder.chmod(0o755)
    (folder / "progress.sqlite3").chmod(0o644)
    for each in (folder / "lessons", tmp_path / "myna/voices"):
        each.mkdir(0o700)
        (each / ".x3_k9q2w.partial").touch()
    with RunningDaemon("--mic", "none", environment=os.environ | {"XDG_DATA_HOME": str(tmp_path)}):
        assert (open_to_others(folder), list(tmp_path.rglob("*.partial"))) == (set(), [])
    assert Progress(folder).names() == ["Ana"]
