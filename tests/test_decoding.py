import codecs

import pytest

from ruleproof.decoding import decode
from ruleproof.language.errors import RuleproofError

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
WESTERN = bytes(range(0x80, 0x100)).decode("cp1252", errors="ignore")


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("template", ['values x = "{}";\n', "1. e4 ; caf{}", "types T{} = nat\r\n\x1a"])
def test_a_short_file_keeps_its_one_accented_letter(template, encoding):
    texts = list(map(template.format, WESTERN))
    assert [decode(text.encode(encoding)) for text in texts] == texts


def test_an_accented_letter_at_the_end_of_a_long_file_decides_the_encoding():
    text = "1. e4 e5 *\n" * 50_000 + "{Réti}\n"
    assert decode(text.encode()) == decode(text.encode("cp1252")) == text


def test_a_byte_order_mark_before_windows_text_is_dropped():
    assert decode(codecs.BOM_UTF8 + "-- café €\n".encode("cp1252")) == "-- café €\n"


def test_bytes_that_windows_leaves_undefined_are_read_as_latin_1():
    assert decode(b"-- \x81 caf\xe9\n") == "-- \x81 café\n"


def test_japanese_with_escape_sequences_is_text():
    text = "-- 日本語\nvalues x = 1\n"
    assert decode(text.encode("iso2022_jp")) == text


def test_an_empty_file_is_empty_text():
    assert decode(b"") == decode(codecs.BOM_UTF8) == ""


def test_binary_data_is_refused():
    with pytest.raises(RuleproofError, match="not text"):
        decode(bytes(range(256)))
