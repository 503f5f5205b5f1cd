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


@pytest.mark.parametrize(
    "text", ["-- \x1b$BF|K\\8l\x1b(B\n", "%PDF-1 \x01\x02\n1. e4 *", "# coding: latin-1 €\n"]
)
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_control_characters_signatures_and_declarations_are_only_text(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_half_of_a_surrogate_pair_spoils_only_itself():
    assert decode("1. e4 {\ud83d} e5".encode("utf-16", "surrogatepass")) == "1. e4 {\ufffd} e5"


def test_an_empty_file_is_empty_text():
    assert decode(b"") == decode(codecs.BOM_UTF8) == ""


def test_binary_data_is_refused():
    with pytest.raises(RuleproofError, match="not text"):
        decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
