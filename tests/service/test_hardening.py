"""What the daemon does must work within the unit's restrictions."""

import shutil
import subprocess
import sys

import pytest

from downloads import downloaded
from helpers import ORDER

NO_SUCH_RESTRICTION = 77
# The same restriction as the unit's MemoryDenyWriteExecute, which forbids cffi's callbacks.
RESTRICT = f"""import ctypes, pathlib, sys
PR_SET_MDWE = 65
if ctypes.CDLL(None).prctl(PR_SET_MDWE, *map(ctypes.c_ulong, (1, 0, 0, 0))):
    sys.exit({NO_SUCH_RESTRICTION})
"""
READ = """from myna.audio.files import read_at_most
print(len(read_at_most(pathlib.Path(sys.argv[1]).read_bytes(), 60)))"""
SAY = """import asyncio
from myna.service.voice import Voice
async def main(voice, name):
    for text in ("Platform two.", "Thank you."):
        print((await voice.wav(text, pathlib.Path(name) if "/" in name else name))[:4].decode())
    voice.close()
    await asyncio.sleep(0.5)
asyncio.run(main(Voice(), sys.argv[1]))"""


def restricted(program, argument):
    """Its children are restricted too."""
    done = subprocess.run([sys.executable, "-c", RESTRICT + program, argument], capture_output=True, text=True)
    if done.returncode == NO_SUCH_RESTRICTION:
        pytest.skip("needs Linux 6.3")
    return done.stderr, done.stdout


def test_posted_audio_is_read_without_memory_that_is_both_writable_and_executable(order):
    assert restricted(READ, ORDER) == ("", f"{len(order)}\n")


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")
def test_espeak_speaks_without_it():
    assert restricted(SAY, "en") == ("", "RIFF\n" * 2)


def test_a_piper_voice_speaks_without_it():
    pytest.importorskip("piper_tts", reason="needs the piper extra")
    name = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
    assert restricted(SAY, downloaded("rhasspy/piper-voices", name, f"{name}.json") / name) == ("", "RIFF\n" * 2)
