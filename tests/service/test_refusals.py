"""Counting refusals, and keeping their audio."""

import json
import os
import time

from helpers import ORDER, ROOT, TICKETS
from myna.audio.files import read_audio
from running_daemon import RunningDaemon

OTHER = ROOT / "tests/recordings/synthesised-other.flac"


def refuse_one(folder, settings, is_done):
    """Gives the reason, and the metrics."""
    (folder / "myna.yaml").write_text(f"microphone: none\ngrammars: {{tickets: {TICKETS}}}\n{settings}")
    with RunningDaemon("-c", folder / "myna.yaml", environment=os.environ | {"XDG_DATA_HOME": str(folder)}) as daemon:
        _, [refusal] = [daemon.call("POST", "/recognize", each.read_bytes())[1] for each in (ORDER, OTHER)]
        deadline = time.monotonic() + 20
        while not is_done(daemon):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return refusal["reason"], daemon.call("GET", "/metrics")[1]


def test_by_default_they_are_counted_and_nothing_is_kept(tmp_path):
    reason, metrics = refuse_one(tmp_path, "", lambda _: True)
    assert f'myna_refusals_total{{reason="{reason}"}} 1\n' in metrics
    assert 'myna_refusals_total{reason="too_long"} 0\n' in metrics
    assert [each.name for each in tmp_path.rglob("*")] == ["myna.yaml"]


def test_the_store_is_private_and_holds_only_what_was_refused(tmp_path):
    store = tmp_path / "kept"
    reason, _ = refuse_one(tmp_path, "refused_audio: kept", lambda _: list(store.glob("refused-*.json")))
    notes, clip = sorted(store.iterdir())
    assert [each.stat().st_mode & 0o777 for each in (store, notes, clip)] == [0o700, 0o600, 0o600]
    assert json.loads(notes.read_text()).items() >= {"grammar": "tickets", "reason": reason}.items()
    assert read_audio(clip).max() == read_audio(OTHER).max()


def test_the_oldest_clips_go_at_the_caps_and_no_other_file_does(tmp_path):
    (store := tmp_path / "kept").mkdir()
    days = [time.strftime("%Y%m%d", time.gmtime(time.time() - 86400 * ago)) for ago in (40, 3, 2)]
    expired, older, newer = (store / f"refused-{day}T000000000000Z.wav" for day in days)
    for file in (older, newer, store / "refused-by-hand.wav"):
        file.write_bytes(bytes(490_000))
    for file in (expired, older.with_suffix(".whisper-tiny.txt")):
        file.touch()
    refuse_one(tmp_path, "refused_audio: kept\nrefused_megabytes: 1", lambda _: not list(store.glob(f"{older.stem}*")))
    assert (expired.exists(), newer.exists(), len(list(store.iterdir()))) == (False, True, 4)


def test_a_store_that_cannot_be_written_is_named_and_stops_nothing(tmp_path):
    (tmp_path / "kept").touch()
    refuse_one(tmp_path, "refused_audio: kept", lambda daemon: "cannot keep refused audio" in "".join(daemon.log))
