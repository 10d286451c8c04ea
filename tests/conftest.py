import pytest

import myna
from helpers import EXAMPLES, ROOT
from myna.audio.files import read_audio
from virtual_microphone import VirtualMicrophone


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


@pytest.fixture
def microphone(shared, tmp_path):
    pytest.importorskip("pyaudio", reason="needs the mic extra")
    return VirtualMicrophone(shared, tmp_path)


@pytest.fixture(scope="session")
def grader():
    return myna.ToneGrader()


@pytest.fixture(scope="session")
def beijing(shared):
    """A test speaker saying bei3 jing1."""
    return shared / "data/cmn-dspspeech/audio/dsp02/bei3_jing1-04.opus"
