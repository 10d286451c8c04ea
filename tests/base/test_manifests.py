import pytest

from myna import MynaError
from myna.base.manifests import read_manifest

ROWS = [{"path": "a.wav", "text": "one, two"}, {"path": "b c.wav", "text": "nǐ hǎo"}]


def read(tmp_path, content):
    (tmp_path / "m").write_bytes(content if isinstance(content, bytes) else content.encode())
    return [row for _, row in read_manifest(tmp_path / "m", ["path", "text"])]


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


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("file,text\na.wav,one", "must name path and text"),
        ("", "must name path and text"),
        ("title\npath,text\na.wav,one, two", "m:3: the row has more columns"),
        ('path\ttext\na.wav\t"one\ntwo"', "m:3: .* line break"),
        ('path,text\na.wav,"one', "neither TSV nor CSV"),
        ("path\ttext".encode("utf-16"), "save the file as UTF-8"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_cause(tmp_path, content, message):
    with pytest.raises(MynaError, match=message):
        read(tmp_path, content)
