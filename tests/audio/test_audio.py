import io
import os
import subprocess
import tempfile

import numpy as np
import pytest
import soundfile
import soxr

from helpers import ORDER_SLOTS, hiss, synthesised
from myna import AudioError
from myna.audio.files import read_at_most, read_audio, stream_audio


def encoded(samples, container="WAV", subtype=None):
    soundfile.write(content := io.BytesIO(), samples, 16000, subtype, format=container)
    return content.getvalue()


def read_file(content):
    return read_at_most(content, 60)


def read_pipe(content):
    with tempfile.TemporaryFile(buffering=0) as file:
        file.write(content), file.seek(0)
        with subprocess.Popen(["cat"], stdin=file, stdout=subprocess.PIPE) as cat:
            return read_audio(f"/dev/fd/{cat.stdout.fileno()}")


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


@pytest.mark.parametrize("subtype", ["PCM_U8", "ULAW", "ALAW", "IMA_ADPCM"])
def test_coarse_samples_are_understood(recognizer, order, subtype):
    assert recognizer.recognize(encoded(order, subtype=subtype))[0].slots == ORDER_SLOTS


@pytest.mark.parametrize(
    "fault",
    [
        lambda samples: np.column_stack([0 * samples, samples]),
        lambda samples: samples / 2 + 0.3,
        lambda samples: samples / 10,
        lambda samples: np.clip(samples * 8, -1, 1),
    ],
    ids=["one channel", "offset", "quiet", "clipped"],
)
def test_a_badly_set_recorder_is_understood(recognizer, order, fault):
    assert recognizer.recognize(encoded(fault(order / 32768), "WAVEX"))[0].slots == ORDER_SLOTS


@pytest.mark.parametrize("read", [read_file, read_pipe])
@pytest.mark.parametrize("container", ["WAV", "WAVEX"])
@pytest.mark.parametrize("length", [0, 32000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF])
def test_a_length_that_the_recorder_never_put_right(order, read, container, length):
    content = bytearray(encoded(order, container))
    at = content.index(b"data") + 4
    content[4:8] = min(at - 4 + length, 0xFFFFFFFF).to_bytes(4, "little")
    content[at : at + 4] = length.to_bytes(4, "little")
    assert np.array_equal(read(bytes(content)), order)


@pytest.mark.parametrize("read", [read_file, read_pipe])
def test_a_chunk_after_the_samples_is_not_heard(order, read):
    body = encoded(order)[8:] + b"JUNK" + (9000).to_bytes(4, "little") + b"x" * 9000
    assert np.array_equal(read(b"RIFF" + len(body).to_bytes(4, "little") + body), order)
    assert not len(read(encoded(order[:0])))


def test_an_unfinished_header_that_cannot_be_mended_is_not_taken_for_silence(order):
    with pytest.raises(AudioError, match="never finished"):
        read_file(encoded(order[:0], subtype="MS_ADPCM") + order.tobytes())


@pytest.mark.parametrize("container", ["WAV", "RF64", "W64", "AIFF", "CAF", "AU", "FLAC", "OGG", "MP3"])
def test_a_pipe_gives_the_samples_of_the_file(order, container):
    content = encoded(order, container)
    assert len(read_file(content)) == len(order)
    assert np.array_equal(read_pipe(content), read_file(content))


def test_a_pipe_is_heard_before_it_ends(order):
    outlet, inlet = os.pipe()
    os.write(inlet, encoded(order)[:20000])
    assert np.array_equal(next(stream_audio(f"/dev/fd/{outlet}")), order[:1280])
    os.close(inlet), os.close(outlet)


def test_a_flac_that_was_written_to_a_pipe_and_so_states_no_length(order):
    content = bytearray(encoded(order, "FLAC"))
    content[22:26] = bytes(4)
    assert np.array_equal(read_file(bytes(content)), order)


def test_an_mp3_is_read_whole_without_its_length_and_behind_a_picture():
    noise_then_quiet = np.concatenate([hiss(0.3, 8000), np.zeros(80000, np.int16)])
    content = encoded(noise_then_quiet, "MP3")
    without_length = content[content.index(content[:2], content.index(b"Xing")) :]
    picture = b"ID3\3\0\0" + bytes([0, 8, 0, 1]) + bytes(8 << 14 | 1)
    for read in (read_file, read_pipe):
        assert len(read(picture + without_length)) >= len(noise_then_quiet)


@pytest.mark.parametrize(
    ("start", "name"), [(b"\0\0\0\x20ftypM4A ", "M4A"), (b"\x1a\x45\xdf\xa3", "WebM"), (b"\1\0\2\0", "no header")]
)
def test_a_format_that_cannot_be_read_is_named_with_its_cure(start, name):
    with pytest.raises(AudioError, match=f"{name}.* converted.wav"):
        read_file(start + bytes(20000))


def test_a_name_with_a_null_character_is_an_audio_error():
    with pytest.raises(AudioError, match="null"):
        read_audio("a\0.wav")


def test_floats_out_of_range_are_clipped(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.array([np.nan, np.inf, -9, 0.5]), 16000, "FLOAT")
    assert read_audio(tmp_path / "a.wav")[1:].tolist() == [32767, -32768, 16384]


@pytest.mark.parametrize("start", [b"\xff\xff:\xff\xff\xff\xc2_", b"\xff\xfb"])
def test_what_only_starts_like_an_mp3_is_refused(start):
    with pytest.raises(AudioError, match="damaged"):
        read_file(start + bytes(19))
