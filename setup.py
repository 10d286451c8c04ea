"""Builds the C core; the rest is in pyproject.toml."""

from setuptools import setup

setup(
    cffi_modules=["csrc/build_ffi.py:ffi"],
    include_package_data=False,  # pyproject.toml lists the data; the folders that hold it are not packages
)
