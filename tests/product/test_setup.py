"""The setup script's choice of a Python. Stand-ins take the place of apt, pip's index and uv."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from helpers import ROOT

VERSION = (ROOT / ".python-version").read_text().strip()
TOOLS = ["cat", "dirname", "find", "getconf", "realpath", "rm", "sed", "tr"]
PYTHON = Path(sys.executable).resolve()


def write_script(path, text):
    path.unlink(missing_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@pytest.fixture
def checkout(tmp_path):
    """On a system that has no Python at all."""
    (tmp_path / "scripts").mkdir()
    (tmp_path / "bin").mkdir()
    for name in ("scripts/setup", ".python-version"):
        shutil.copy(ROOT / name, tmp_path / name)
    for tool in TOOLS:
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    write_script(tmp_path / "scripts/apt-install", "")
    write_script(tmp_path / "scripts/uv", "exit 1")
    return tmp_path


def set_up(checkout, *options):
    with zipfile.ZipFile(wheel := checkout / "a-1-py3-none-any.whl", "w") as archive:
        archive.writestr("a-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: a\nVersion: 1\n")
        archive.writestr("a-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr("a-1.dist-info/RECORD", "")
    command = [checkout / "scripts/setup", *options, "", "environment", wheel]
    environment = os.environ | {"PATH": str(checkout / "bin"), "PIP_NO_INDEX": "1"}
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_an_environment_of_another_python_is_replaced_with_the_installed_one(checkout):
    (checkout / f"bin/python{VERSION}").symlink_to(PYTHON)
    for name in ("bin/pip", "lib/python3.11/old.py", "pyvenv.cfg", "notes.txt"):
        (checkout / "environment" / name).parent.mkdir(parents=True, exist_ok=True)
        (checkout / "environment" / name).touch()
    assert set_up(checkout).returncode == 0
    assert [each.name for each in (checkout / "environment/lib").iterdir()] == [f"python{VERSION}"]
    assert (checkout / f"environment/lib/python{VERSION}/site-packages/a-1.dist-info").is_dir()
    assert (checkout / "environment/notes.txt").exists()


def test_the_service_gets_no_python_that_it_could_not_reach(checkout):
    write_script(checkout / f"bin/python{VERSION}", "echo /home/pi/.pyenv/bin/python")
    done = set_up(checkout, "--shared")
    assert (done.returncode, "could not be downloaded" in done.stderr) == (1, True)


def test_a_32_bit_system_is_told_what_to_install(checkout):
    write_script(checkout / "bin/getconf", "echo 32")
    done = set_up(checkout)
    assert (done.returncode, "Raspberry Pi OS (64-bit)" in done.stderr) == (1, True)
    assert not (checkout / "environment").exists()
