"""The C core under sanitizers, and on an emulated ARM processor, where it must give the very same bits."""

import platform
import shutil
import subprocess

import pytest

from helpers import ROOT

SOURCES = [*sorted((ROOT / "csrc").glob("*.c")), ROOT / "tests" / "core_stress.c"]


def build(folder, compiler, *flags):
    program = folder / "stress"
    subprocess.run([compiler, "-std=c11", *flags, f"-I{ROOT / 'csrc'}", *SOURCES, "-lm", "-o", program], check=True)
    return program


def output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.split()


@pytest.fixture(scope="module")
def plain_digest(tmp_path_factory):
    return output(build(tmp_path_factory.mktemp("plain"), "gcc", "-O2"), "plain")[1]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="AddressSanitizer does not start on most Pi kernels")
def test_sanitizers_find_nothing(tmp_path, plain_digest):
    program = build(tmp_path, "gcc", "-O1", "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
    assert output(program, "plain")[1] == output(program)[1] == plain_digest


def test_arm_gives_the_same_bits(tmp_path, plain_digest):
    compiler, emulator = "aarch64-linux-gnu-gcc", "qemu-aarch64"
    if not (shutil.which(compiler) and shutil.which(emulator)):
        pytest.skip(f"needs {compiler} and {emulator}")
    program = build(tmp_path, compiler, "-O3", "-static")
    assert output(emulator, "-cpu", "cortex-a53", program) == ["neon", plain_digest]
