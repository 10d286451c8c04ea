"""The install script and the unit, under real systemd in a Debian virtual machine with no network."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from helpers import ROOT

PACKAGES = "systemd,procps,curl,passwd,python3-venv,python3-dev,gcc,libc6-dev,libffi-dev,libsndfile1,portaudio19-dev"
CHECK_UNIT = """[Unit]
SuccessAction=poweroff-force
FailureAction=poweroff-force
[Service]
Type=oneshot
StandardOutput=tty
TTYPath=/dev/ttyS0
ExecStart=/bin/sh /checkout/tests/vm_check.sh
"""
BOOT = "root=/dev/nvme0n1 rootwait rw console=ttyS0 quiet panic=-1 init=/lib/systemd/systemd systemd.unit=check.service"


def shell(command, folder):
    return subprocess.run(
        command, shell=True, cwd=folder, check=True, stdout=subprocess.PIPE, text=True, errors="replace", timeout=3000
    ).stdout


@pytest.mark.slow
def test_install_restart_upgrade_and_uninstall(tmp_path):
    if (
        os.geteuid()
        or sys.version_info[:2] != (3, 11)
        or not all(map(shutil.which, ["mmdebstrap", "qemu-system-x86_64"]))
    ):
        pytest.skip("needs root on Debian 12, with mmdebstrap and qemu-system-x86")
    sources = "/etc/apt/sources.list.d/debian.sources"
    shell(f"mmdebstrap --mode=unshare --variant=essential --include={PACKAGES} bookworm root {sources}", tmp_path)
    shell("apt-get download $(apt-cache depends linux-image-cloud-amd64 | awk '/Depends/{print $2}')", tmp_path)
    shell("dpkg-deb -x linux-image-*.deb kernel", tmp_path)
    shutil.copytree(
        ROOT, tmp_path / "root/checkout", ignore=shutil.ignore_patterns(".*", "build", "*.so", "*.egg-info")
    )
    shell(f"{sys.executable} -m pip wheel --quiet -w root/wheels './root/checkout[mic,wyoming]'", tmp_path)
    (tmp_path / "root/etc/systemd/system/check.service").write_text(CHECK_UNIT)
    (tmp_path / "root/etc/hosts").write_text("127.0.0.1 localhost\n")
    shell("mke2fs -q -t ext4 -d root disk.img 2G", tmp_path)
    console = shell(
        "qemu-system-x86_64 -accel tcg -cpu max -m 1024 -nographic -nic none -no-reboot -kernel kernel/boot/vmlinuz-* "
        f"-drive file=disk.img,format=raw,if=none,id=d -device nvme,drive=d,serial=1 -append '{BOOT}' </dev/null",
        tmp_path,
    )
    print(console)
    expected = re.findall(r"&& holds (\S+)", (ROOT / "tests/vm_check.sh").read_text())
    assert re.findall(r"^HOLDS (\S+)", console, re.MULTILINE) == expected
