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
from myna.audio import containers
from myna.audio.files import read_at_most, read_audio, stream_audio
from recorders import compressed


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
        lambda samples: np.column_stack([samples, -samples]),
        lambda samples: samples / 2 + 0.3,
        lambda samples: samples / 10,
        lambda samples: np.clip(samples * 8, -1, 1),
    ],
    ids=["one channel", "opposite phase", "offset", "quiet", "clipped"],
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
    ("start", "message"),
    [(b"\0\0\0\x20ftypM4A ", "MP4 .* damaged"), (b"\x1a\x45\xdf\xa3", "WEBM .* damaged"), (b"\1\0\2\0", "no header")],
)
def test_what_cannot_be_read_is_named(start, message):
    with pytest.raises(AudioError, match=message):
        read_file(start + bytes(20000))


@pytest.mark.parametrize(
    ("container", "codec", "options"),
    [
        ("ipod", "aac", {}),
        ("mp4", "aac", {"movflags": "frag_keyframe+empty_moov"}),
        ("adts", "aac", {}),
        ("webm", "libopus", {}),
        ("webm", "libopus", {"live": "1"}),
        ("ipod", "alac", {}),
    ],
)
def test_what_phones_and_browsers_save(tmp_path, recognizer, order, container, codec, options):
    padded = np.concatenate([order, hiss(6, 300)])  # past what FFmpeg can go back over in a pipe
    content = compressed(np.column_stack([padded, padded]) / 32768, container, codec, 48000, **options)
    (tmp_path / "a").write_bytes(content)
    samples = read_audio(tmp_path / "a")
    assert abs(len(samples) - len(padded)) < 1600
    assert recognizer.recognize(samples)[0].slots == ORDER_SLOTS
    assert np.array_equal(read_file(content), samples)
    assert np.array_equal(read_pipe(content), samples)


@pytest.mark.parametrize(
    ("container", "codec", "options"),
    [("ipod", "aac", {}), ("ipod", "aac", {"movflags": "faststart"}), ("adts", "aac", {}), ("webm", "libopus", {})],
)
def test_a_phones_file_that_is_cut_off_is_an_error(order, container, codec, options):
    content = compressed(order / 32768, container, codec, 48000, **options)
    with pytest.raises(AudioError, match="cut off"):
        read_file(content[: len(content) * 2 // 3])


def test_joined_aac_may_change_its_rate_and_channels(order):
    mono, stereo = order / 32768, np.column_stack([order, order]) / 32768
    joined = read_file(compressed(mono, "adts", "aac", 16000) + compressed(stereo, "adts", "aac", 48000))
    assert abs(len(joined) - 2 * len(order)) < 3200


@pytest.mark.parametrize("read", [read_file, read_pipe])
@pytest.mark.parametrize("piece_bytes", [7, 1 << 16])
def test_joined_ogg_streams_are_all_read(monkeypatch, order, read, piece_bytes):
    monkeypatch.setattr(containers, "RELAY_BYTES", piece_bytes)
    soundfile.write(stereo := io.BytesIO(), np.column_stack([order, order]), 48000, "OPUS", format="OGG")
    streams = [vorbis := encoded(order, "OGG"), vorbis, stereo.getvalue(), encoded(order[:0], "OGG"), vorbis]
    assert np.array_equal(read(b"".join(streams)), np.concatenate(list(map(read_file, streams))))


@pytest.mark.parametrize("between", [b"", b"TAG" + bytes(125) + b"ID3\3\0\0\0\0\0\x10" + bytes(16)], ids=len)
def test_joined_mp3_files_are_all_read(order, between):
    soundfile.write(stereo := io.BytesIO(), np.column_stack([order, order]), 44100, format="MP3")
    files = [encoded(order, "MP3"), stereo.getvalue(), encoded(order, "MP3")]
    assert np.array_equal(read_file(between.join(files) + between), np.concatenate(list(map(read_file, files))))


def test_an_ogg_stream_that_is_cut_off_in_any_page_is_an_error(order):
    whole = encoded(order, "OGG")
    for content in (whole[:-10], whole + whole[:-10], whole[:-10] + whole, whole[:-9000] + whole):
        with pytest.raises(AudioError, match="cut off"):
            read_file(content)
    assert len(read_file(whole + b"TAG" + bytes(125))) == len(order)


def test_a_pipe_that_must_be_held_whole_has_a_limit(monkeypatch, order):
    monkeypatch.setattr(containers, "MOST_HELD_BYTES", 10_000)
    with pytest.raises(AudioError, match="give a file"):
        read_pipe(encoded(order, "FLAC"))


def test_a_channel_can_be_picked(order):
    content = encoded(np.column_stack([order // 2, order, 0 * order]))
    assert np.array_equal(read_at_most(content, 60, channel=1), order)
    for audio, channel in ((content, 3), (content, -1), (encoded(order), 1)):
        with pytest.raises(AudioError, match=f"no channel {channel}"):
            read_at_most(audio, 60, channel)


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
