import pytest

from myna import MynaError
from myna.base import manifests
from myna.base.manifests import read_manifest, stream_manifest

ROWS = [{"path": "a.wav", "text": "one, two"}, {"path": "b c.wav", "text": "nǐ hǎo"}]


def read(tmp_path, content):
    (tmp_path / "m").write_bytes(content if isinstance(content, bytes) else content.encode())
    return [row for _, row in read_manifest(tmp_path / "m", ["path", "text"], ["speaker", "pinyin"])]


@pytest.mark.parametrize(
    "text",
    [
        "path\ttext\na.wav\tone, two\nb c.wav\tnǐ hǎo",
        '\ufeffPath\tTEXT\r\na.wav\t"one, two"\r\n\t\r\n\r\nb c.wav \tnǐ hǎo\t\r\n',
        'path, text\ra.wav, "one, two"\rb c.wav, nǐ hǎo\r',
        "sep=;\npath;text\na.wav;one, two\n;\nb c.wav;nǐ hǎo\n",
        'Class 3, "spring\n\n\uff50\uff41\uff54\uff48\ttext\na.wav\tone, two\nb c.wav\tnǐ hǎo\n',
    ],
)
def test_tables_as_they_are_saved(tmp_path, text):
    assert read(tmp_path, text) == ROWS


@pytest.mark.parametrize("name", ["Pīnyīn", "Pi\u0304nyi\u0304n", "PIN YIN", "pin-yin:", "拼音", "pinyin\u200b"])
def test_a_column_is_found_however_its_name_is_typed(tmp_path, name):
    assert read(tmp_path, f"path,text,{name}\na.wav,好,hao3") == [{"path": "a.wav", "text": "好", "pinyin": "hao3"}]


def test_a_streamed_table_has_no_limit(tmp_path, monkeypatch):
    for limit in ("MOST_BYTES", "MOST_ROWS", "MOST_CELLS"):
        monkeypatch.setattr(manifests, limit, 10)
    (tmp_path / "m").write_text("\ufeffpath\n" + "好\r\n" * 20)
    assert list(stream_manifest(tmp_path / "m", ["path"])) == [(line, {"path": "好"}) for line in range(2, 22)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("file,text\na.wav,one", "must name path and text"),
        ("", "must name path and text"),
        ("title\npath,text\na.wav,one, two", "m:3: the row has more columns"),
        ('path\ttext\na.wav\t"one\ntwo"', "m:3: .* line break"),
        ('path,text\na.wav,"one', "neither TSV nor CSV"),
        ("path,text\na.wav,你好\nb.wav,it".encode() + b"\x92s", "m:3: .* save the file as UTF-8"),
        ("path,text,Speakers\na.wav,one,ann", "m:1: the column 'speakers' is unknown; did you mean 'speaker'"),
        ("path,text,Hanyu Pinyin\na.wav,one,yi1", "did you mean 'pinyin'"),
        ("path,text,pinyn\na.wav,one,yi1", "did you mean 'pinyin'"),
        ("path,text,Pīnyīn,拼音\na.wav,one,yi1,er4", "two columns are named pinyin"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_cause(tmp_path, content, message):
    with pytest.raises(MynaError, match=message):
        read(tmp_path, content)
