"""Public models that a few tests need."""

from pathlib import Path

import pytest


def downloaded(repository, *names):
    """The folder that holds those files."""
    hub = pytest.importorskip("huggingface_hub", reason="needs the train extra")
    try:
        paths = [hub.hf_hub_download(repository, name) for name in names]
    except Exception as error:  # its HTTP library has errors of its own
        pytest.skip(f"cannot download {repository} from Hugging Face: {type(error).__name__}")
    return Path(paths[0].removesuffix(names[0]))
