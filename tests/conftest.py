import pytest

import myna
from helpers import EXAMPLES, ROOT
from myna.audio import read_audio


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the recordings and recipes in ../shared, which are not part of the project")
    return folder


@pytest.fixture(scope="session")
def recognizer():
    return myna.Recognizer(EXAMPLES / "tickets.yaml")


@pytest.fixture(scope="session")
def order():
    return read_audio(EXAMPLES / "synthesised-order.flac")
