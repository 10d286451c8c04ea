"""What the daemon does must work within the unit's restrictions."""

import subprocess
import sys

import pytest

from helpers import ORDER

NO_SUCH_RESTRICTION = 77
# The same restriction as the unit's MemoryDenyWriteExecute, which forbids cffi's callbacks.
READ_RESTRICTED = f"""import ctypes, pathlib, sys
PR_SET_MDWE = 65
if ctypes.CDLL(None).prctl(PR_SET_MDWE, *map(ctypes.c_ulong, (1, 0, 0, 0))):
    sys.exit({NO_SUCH_RESTRICTION})
from myna.audio.files import read_at_most
print(len(read_at_most(pathlib.Path(sys.argv[1]).read_bytes(), 60)))"""


def test_posted_audio_is_read_without_memory_that_is_both_writable_and_executable(order):
    done = subprocess.run([sys.executable, "-c", READ_RESTRICTED, ORDER], capture_output=True, text=True)
    if done.returncode == NO_SUCH_RESTRICTION:
        pytest.skip("needs Linux 6.3")
    assert (done.stderr, done.stdout) == ("", f"{len(order)}\n")
