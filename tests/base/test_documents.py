import pytest

from myna.base.documents import decode_text
from myna.base.errors import DocumentError

SIMPLIFIED = "汉字,拼音\r\n你好,nǐ hǎo\r\n绿色,lǜ sè\r\n"
TRADITIONAL = "漢字,意思\r\n謝謝,thanks\r\n老師,teacher\r\n學生,pupil\r\n再見,goodbye\r\n臺灣,Taiwan\r\n"
WIDE = ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((text, encoding) for text in (SIMPLIFIED, "path\ttext\r\na.wav\tone\r\n") for encoding in WIDE),
        *((text, "gbk") for text in (SIMPLIFIED, TRADITIONAL, "path,pinyin\na.wav,北京", "path,pinyin\na.wav,mā")),
        (TRADITIONAL, "big5"),
        ("path\ttext\r\na.wav\tनमस्ते दिल्ली\r\n", "utf-16"),
        ("say,value\r\ncafé crème,1\r\nthat\u2019s all,2\r\nZürich,3\r\n", "cp1252"),
    ],
)
def test_text_as_windows_saves_it(text, encoding):
    assert decode_text(text.encode(encoding)) == text


@pytest.mark.parametrize(
    "content", ["word\n老師".encode("big5"), "café\nit".encode() + b"\x92s", bytes(range(256)) * 9], ids=len
)
def test_text_that_may_be_read_in_several_ways_or_none_is_refused(content):
    with pytest.raises(DocumentError, match="save the file as UTF-8"):
        decode_text(content)
