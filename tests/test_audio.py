import numpy as np
import pytest
import soundfile
import soxr

from helpers import synthesised
from myna import AudioError
from myna.audio import read_audio


@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE"])
def test_every_depth_gives_the_same_samples(tmp_path, order, subtype):
    soundfile.write(tmp_path / "a.wav", np.column_stack([order, order]) / 32768, 16000, subtype)
    assert np.abs(read_audio(tmp_path / "a.wav") - order).max() <= 1


@pytest.mark.parametrize("rate", [8000, 11025, 22050, 44100, 48000, 96000])
def test_a_trimmed_word_is_recognised_at_any_rate(tmp_path, recognizer, rate):
    word = synthesised("cancel")
    soundfile.write(tmp_path / "a.wav", soxr.resample(word / 32768, 16000, rate), rate)
    assert abs(len(read_audio(tmp_path / "a.wav")) - len(word)) <= 2
    assert [result.intent for result in recognizer.recognize(tmp_path / "a.wav")] == ["cancel"]


@pytest.mark.parametrize("suffix", ["wav", "aiff", "flac", "ogg", "mp3"])
def test_a_cut_off_file_is_an_error(tmp_path, order, suffix):
    path = tmp_path / f"a.{suffix}"
    soundfile.write(path, order, 16000)
    assert len(read_audio(path)) == len(order)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(AudioError, match="cut off"):
        read_audio(path)


@pytest.mark.parametrize("length", [0x7FFFFFFF, 0x80000000, 0xFFFFFFFF])
def test_a_header_that_says_the_length_is_unknown(tmp_path, order, length):
    path = tmp_path / "a.wav"
    soundfile.write(path, order, 16000)
    content = bytearray(path.read_bytes())
    content[4:8] = content[40:44] = length.to_bytes(4, "little")
    path.write_bytes(content)
    assert np.array_equal(read_audio(path), order)


def test_a_header_that_says_there_is_no_audio_is_not_taken_for_silence(tmp_path, order):
    soundfile.write(tmp_path / "a.wav", order[:0], 16000)
    assert not len(read_audio(tmp_path / "a.wav"))
    (tmp_path / "a.wav").write_bytes((tmp_path / "a.wav").read_bytes() + order.tobytes())
    with pytest.raises(AudioError, match="never finished"):
        read_audio(tmp_path / "a.wav")


def test_floats_out_of_range_are_clipped(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.array([np.nan, np.inf, -9, 0.5]), 16000, "FLOAT")
    assert read_audio(tmp_path / "a.wav")[1:].tolist() == [32767, -32768, 16384]
