"""The install script and the unit, under real systemd in a Debian virtual machine with no network."""

import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from helpers import ROOT

EARLIER_RELEASE = "61093fc"  # 0.2.0, which runs on Debian's own Python
PACKAGES = (
    "linux-image-amd64,systemd,procps,curl,passwd,python3-venv,python3-dev,gcc,libc6-dev,libffi-dev,libsndfile1,"
    "portaudio19-dev"
)
CHECK_UNIT = """[Unit]
SuccessAction=poweroff-force
FailureAction=poweroff-force
[Service]
Type=oneshot
StandardOutput=tty
TTYPath=/dev/ttyS0
ExecStart=/bin/sh /checkout/tests/vm_check.sh
"""
BOOT = "root=/dev/vda rw console=ttyS0 quiet panic=-1 init=/lib/systemd/systemd systemd.unit=check.service"


def shell(command, folder):
    return subprocess.run(
        command, shell=True, cwd=folder, check=True, stdout=subprocess.PIPE, text=True, errors="replace", timeout=3000
    ).stdout


def build_system(root):
    """Debian as the host has it, with the Python of these tests."""
    release, sources = platform.freedesktop_os_release()["VERSION_CODENAME"], "/etc/apt/sources.list.d/debian.sources"
    shell(f"mmdebstrap --mode=unshare --variant=essential --include={PACKAGES} {release} root {sources}", root.parent)
    shutil.copytree(Path(sys.base_prefix).resolve(), root / "opt/python", symlinks=True)
    python = f"python{sys.version_info.major}.{sys.version_info.minor}"
    (root / "usr/local/bin" / python).symlink_to(f"/opt/python/bin/{python}")
    (root / "etc/systemd/system/check.service").write_text(CHECK_UNIT)
    (root / "etc/hosts").write_text("127.0.0.1 localhost\n")


def add_releases(root):
    left_out = shutil.ignore_patterns(".git", ".venv", ".*_cache", "build", "*.so", "*.egg-info")
    shutil.copytree(ROOT, root / "checkout", ignore=left_out)
    shell(f"mkdir earlier && git -C '{ROOT}' archive {EARLIER_RELEASE} | tar -x -C earlier", root)
    for python, source, wheels in (
        (sys.executable, "checkout", "wheels"),
        ("/usr/bin/python3", "earlier", "earlier-wheels"),
    ):
        shell(f"'{python}' -m venv --clear ../builder", root)
        shell(f"../builder/bin/pip wheel --quiet -w {wheels} './{source}[mic,wyoming]'", root)


def boot(folder):
    """Gives what the console showed. The processor has no AVX2, which QEMU 7.2 emulates wrongly in NumPy."""
    shell("mke2fs -q -F -t ext4 -d root disk.img 4G", folder)
    return shell(
        "qemu-system-x86_64 -accel tcg -cpu Nehalem -m 1024 -nographic -nic none -no-reboot "
        "-kernel root/vmlinuz -initrd root/initrd.img -drive file=disk.img,format=raw,if=virtio,cache=unsafe "
        f"-append '{BOOT}' </dev/null",
        folder,
    )


@pytest.mark.slow
def test_install_admission_restart_uninstall_and_upgrade(tmp_path):
    if os.geteuid() or not all(map(shutil.which, ["mmdebstrap", "qemu-system-x86_64"])):
        pytest.skip("needs root on Debian, with mmdebstrap, qemu-system-x86, python3-venv and python3-dev")
    build_system(tmp_path / "root")
    add_releases(tmp_path / "root")
    console = boot(tmp_path)
    print(console)
    expected = re.findall(r"&& holds (\S+)", (ROOT / "tests/vm_check.sh").read_text())
    assert re.findall(r"^HOLDS (\S+)", console, re.MULTILINE) == expected
