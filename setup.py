"""Builds the C core and picks the TFLite interpreter; the rest is in pyproject.toml."""

import struct

from setuptools import setup

# A 32-bit system on a 64-bit Pi reports aarch64, so no environment marker can tell the two apart.
INTERPRETER = ["ai-edge-litert>=2.1", "numpy>=1.26"] if struct.calcsize("P") == 8 else ["tflite-runtime", "numpy<2"]

setup(
    cffi_modules=["csrc/build_ffi.py:ffi"],
    include_package_data=False,  # pyproject.toml lists the data; the folders that hold it are not packages
    install_requires=[
        "cffi>=1.15",
        "lark>=1.1",
        "microdot>=2.7",
        "pyyaml>=6",
        "soundfile>=0.12",
        "soxr>=0.3",
        *INTERPRETER,
    ],
)
