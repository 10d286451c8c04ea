"""Builds the C core; the rest is in pyproject.toml."""

import sys

from setuptools import setup

if sys.maxsize < 2**32:
    sys.exit("Myna needs a 64-bit system and a 64-bit Python. On a Pi, install Raspberry Pi OS (64-bit).")

setup(
    cffi_modules=["csrc/build_ffi.py:ffi"],
    include_package_data=False,  # pyproject.toml lists the data; the folders that hold it are not packages
)
