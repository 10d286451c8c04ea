import os
import signal
import stat
import subprocess
import sys

import numpy as np
import pytest

from myna.base.saving import replacing, save_text

KILLED_WRITER = """import os, pathlib, sys
from myna.base.saving import replacing
with replacing(pathlib.Path(sys.argv[1])) as partial:
    partial.write_text("half")
    os.kill(os.getpid(), 9)"""


def names(folder):
    return sorted(each.name for each in folder.iterdir())


def test_the_next_write_clears_what_a_kill_left_and_nothing_else(tmp_path):
    for name in ("a.txt", ".download.partial"):
        (tmp_path / name).write_text("old")
    assert subprocess.run([sys.executable, "-c", KILLED_WRITER, tmp_path / "a.txt"]).returncode == -signal.SIGKILL
    assert ((tmp_path / "a.txt").read_text(), len(names(tmp_path))) == ("old", 3)
    with replacing(tmp_path / "b.npz") as partial:
        np.savez(partial, ones=np.ones(2))
        save_text(tmp_path / "c.txt", "written while another is in hand")
    assert names(tmp_path) == [".download.partial", "a.txt", "b.npz", "c.txt"]
    assert np.load(tmp_path / "b.npz")["ones"].sum() == 2


def test_a_failed_write_leaves_only_the_old_file(tmp_path):
    save_text(tmp_path / "a.txt", "old")
    with pytest.raises(UnicodeError):
        save_text(tmp_path / "a.txt", "\ud800")
    assert (names(tmp_path), (tmp_path / "a.txt").read_text()) == (["a.txt"], "old")


def test_saved_text_is_private_other_files_follow_the_umask_and_old_ones_keep_their_mode(tmp_path, request):
    umask = os.umask(0o022)
    request.addfinalizer(lambda: os.umask(umask))
    (tmp_path / "old").touch(0o640)
    for name in ("a/b/new", "old"):
        save_text(tmp_path / name, "text")
    with replacing(tmp_path / "model") as partial:
        partial.write_text("text")
    modes = {"a": 0o700, "a/b": 0o700, "a/b/new": 0o600, "old": 0o640, "model": 0o644}
    assert {name: stat.S_IMODE((tmp_path / name).stat().st_mode) for name in modes} == modes
