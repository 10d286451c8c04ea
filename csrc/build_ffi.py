"""Describes the cffi extension `myna._core` to setup.py."""

import re
from pathlib import Path

from cffi import FFI

SOURCE = Path("csrc")

header = (SOURCE / "myna.h").read_text(encoding="utf-8")
ffi = FFI()
ffi.cdef(re.sub(r"^#(ifndef|endif|include|define MYNA_H$).*", "", header, flags=re.MULTILINE))
ffi.set_source(
    "myna._core",
    '#include "myna.h"',
    sources=sorted(map(str, SOURCE.glob("*.c"))),
    depends=sorted(map(str, SOURCE.glob("*.h"))),
    include_dirs=[str(SOURCE)],
    libraries=["m"],
    extra_compile_args=["-std=c11", "-O3", "-fvisibility=hidden"],
)
