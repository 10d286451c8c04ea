"""The calls behind the pages, and their guards."""

import asyncio
import shutil
from pathlib import Path
from urllib.parse import quote

import pytest

from helpers import ORDER, ORDER_SLOTS, TICKETS
from myna.audio.files import read_audio
from myna.classroom.progress import Progress
from myna.live.config import Config
from myna.service.daemon import Daemon
from myna.service.errors import RefusedError
from myna.service.http import guards
from running_daemon import RunningDaemon

PIN, TOKEN = "271828", "0123456789abcdef"
TEACHER_CALLS = [
    ("GET", "/teacher/report"),
    ("GET", "/teacher/export.csv"),
    ("DELETE", "/teacher/learner"),
    ("PUT", "/teacher/lessons/a.csv"),
    ("DELETE", "/teacher/lessons/a.csv"),
]


def serve(folder, settings):
    shutil.copy(TICKETS, folder)
    (folder / "myna.yaml").write_text(f"microphone: none\ngrammar: tickets.yaml\nclassroom: class\n{settings}")
    return RunningDaemon("-c", folder / "myna.yaml")


def test_by_default_nothing_can_be_edited_or_read_and_the_classroom_is_not_loaded(tmp_path):
    with serve(tmp_path, "") as daemon:
        for method, path in [*TEACHER_CALLS, *((method, "/grammars/default/source") for method in ("GET", "PUT"))]:
            assert daemon.call(method, path, Teacher_Pin="")[0] == 403
        _, grammar = daemon.call("GET", "/grammars/default")
        meanings = [daemon.call("POST", "/grammars/default/parse", {"text": each})[1] for each in grammar["examples"]]
        assert ([each["intent"] for each in meanings[:2]], grammar["editable"]) == (["fare", "buy"], False)
        assert "sqlite" not in Path(daemon.process_folders()[0], "maps").read_text()


def test_the_pin_guards_every_teachers_call_and_guessing_locks_it(tmp_path):
    with serve(tmp_path, f"teacher_pin: {PIN}\ntoken: {TOKEN}") as daemon:
        statuses = [daemon.call("GET", path)[0] for path in ("/", "/static/drill.js", "/static/../api.py", "/drill")]
        assert statuses == [200, 200, 404, 401]
        assert daemon.call("GET", "/teacher/report", Teacher_Pin=PIN)[0] == 401

        def statuses(**headers):
            return {daemon.call(*each, Authorization=f"Bearer {TOKEN}", **headers)[0] for each in TEACHER_CALLS}

        assert statuses() == {401}
        assert statuses(Teacher_Pin=PIN) == {200, 400}
        assert statuses(Teacher_Pin="000000") == {401}
        assert statuses(Teacher_Pin=PIN) == {429}


def test_the_lock_doubles_with_each_wrong_guess_and_then_lets_the_teacher_in(monkeypatch):
    guard, now = guards.PinGuard(), 0
    monkeypatch.setattr(guards, "monotonic", lambda: now)
    tried_at = []
    for now in range(0, 3000, 10):
        with pytest.raises(RefusedError) as refusal:
            guard.check(PIN, "000000")
        tried_at += [now] * (refusal.value.http_status == 401)
    assert tried_at == [0, 10, 20, 30, 40, 70, 130, 250, 490, 970, 1870, 2770]
    now = 4000
    guard.check(PIN, PIN)


def test_an_edit_is_used_at_once_and_touches_the_file_only_when_it_is_good_and_saved(tmp_path):
    text = TICKETS.read_text()
    edited = text.replace("buy:", "purchase:").encode()
    with serve(tmp_path, "grammar_editing: true") as daemon:
        daemon.call("PUT", "/grammars/default/slots/station", [{"say": "birmingham", "value": 7}])
        assert daemon.call("PUT", "/grammars/default/source", edited)[0] == 200
        assert daemon.call("PUT", "/grammars/default/source?save=true", b"intents: {a: ['(b']}")[0] == 400
        [result] = daemon.call("POST", "/recognize", ORDER.read_bytes())[1]
        assert (result["intent"], result["slots"]) == ("purchase", ORDER_SLOTS | {"destination": 7})
        assert (tmp_path / "tickets.yaml").read_text() == text
        assert daemon.call("PUT", "/grammars/default/source?save=true", b"intents: {a: [yes]}")[0] == 200
        assert (tmp_path / "tickets.yaml").read_text() == "intents: {a: [yes]}"
        assert (tmp_path / "tickets.yaml").stat().st_mode == TICKETS.stat().st_mode


def test_saving_never_overwrites_a_change_that_the_editor_has_not_seen(tmp_path):
    file, path = tmp_path / "tickets.yaml", "/grammars/default/source"
    with serve(tmp_path, "grammar_editing: true") as daemon:
        first = daemon.call("GET", path)[1]["version"]
        assert daemon.call("PUT", f"{path}?save=true&version={first}", b"intents: {one_tab: [yes]}")[0] == 200
        assert daemon.call("PUT", f"{path}?save=true&version={first}", b"intents: {another: [yes]}")[0] == 412
        file.write_text("intents: {by_hand: [yes]}")
        assert daemon.call("PUT", path, b"intents: {unsaved: [yes]}")[0] == 200
        assert daemon.call("PUT", f"{path}?save=true", b"intents: {unsaved: [yes]}")[0] == 412
        on_disk = daemon.call("GET", path)[1]["file"]
        assert on_disk["text"] == file.read_text() == "intents: {by_hand: [yes]}"
        assert daemon.call("PUT", f"{path}?save=true&version={on_disk['version']}", b"intents: {a: [no]}")[0] == 200


def test_a_drill_borrows_the_microphone_and_gives_it_back(tmp_path):
    with serve(tmp_path, "mode: push") as daemon:
        assert [daemon.call("PUT", "/drill", {"lesson": name})[0] for name in ("../myna.yaml", "sandhi")] == [400, 200]
        assert (daemon.call("GET", "/health")[1]["mode"], daemon.call("GET", "/drill/audio")[0]) == ("tones", 409)
        daemon.call("DELETE", "/drill")
        assert daemon.call("GET", "/health")[1]["mode"] == "push"
        daemon.call("PUT", "/drill", {"lesson": "sandhi"})
        assert daemon.call("PUT", "/mode", {"mode": "always"})[1]["mode"] == "always"
        assert daemon.call("POST", "/drill/next")[0] == 409


def test_an_abandoned_drill_ends_by_itself(tmp_path, monkeypatch):
    monkeypatch.setattr("myna.service.classroom.ABANDONED_SECONDS", 0)

    async def modes():
        daemon = Daemon(Config(classroom=tmp_path))
        await daemon.classroom.start_drill("sandhi", None)
        during = daemon.control.state.mode
        await asyncio.sleep(0.01)
        return during, daemon.control.state.mode

    assert asyncio.run(modes()) == ("tones", "always")


def test_a_lesson_keeps_its_name_whatever_characters_it_has(tmp_path):
    name = "第1课 {a} 100%25.csv"
    with serve(tmp_path, f"teacher_pin: {PIN}") as daemon:
        _, lesson = daemon.call("PUT", f"/teacher/lessons/{quote(name)}", b"pinyin\nma1", Teacher_Pin=PIN)
        assert (lesson["name"], (tmp_path / "class/lessons" / name).exists()) == (name, True)
        assert daemon.call("PUT", "/teacher/lessons/..%2Fa.csv", b"pinyin\nma1", Teacher_Pin=PIN)[0] == 400


def test_a_lesson_may_be_posted_as_excel_saves_it(tmp_path):
    text = "汉字,意思\n你好,hello\n谢谢,thanks\n"
    with serve(tmp_path, f"teacher_pin: {PIN}") as daemon:
        for encoding in ("gbk", "utf-16", "utf-8-sig"):
            assert daemon.call("PUT", "/teacher/lessons/a.csv", text.encode(encoding), Teacher_Pin=PIN)[0] == 200
            assert (tmp_path / "class/lessons/a.csv").read_text() == text


def test_waiting_attempts_are_saved_when_the_daemon_is_stopped(microphone, beijing, tmp_path):
    (tmp_path / "myna.yaml").write_text("microphone: usb\nclassroom: .")
    (tmp_path / "lessons").mkdir()
    (tmp_path / "lessons/a.csv").write_text("pinyin\nbei3 jing1")
    (obstacle := tmp_path / "progress.sqlite3").mkdir()
    with RunningDaemon("-c", tmp_path / "myna.yaml", environment=microphone.environment) as daemon:
        daemon.call("PUT", "/drill", {"lesson": "a.csv", "learner": "Ana"})
        microphone.plug_in(read_audio(beijing))
        daemon.wait_for(status="drill", attempts=1)
        assert "not being saved" in daemon.call("GET", "/drill/choices")[1]["warning"]
        obstacle.rmdir()
    assert Progress(tmp_path).names() == ["Ana"]
