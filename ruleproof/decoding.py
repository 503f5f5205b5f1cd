"""Turns the bytes of a user's file into text, for formats whose standard does not fix an encoding."""

from __future__ import annotations

import codecs

from ruleproof.language.errors import RuleproofError

# With more code pages to choose from, one accented letter in a short file could be read as another.
_ENCODINGS = ["ascii", "utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "latin-1"]
_ENCODINGS += ["iso2022_jp_2"]  # Its escapes would otherwise make a file look binary.
_END_OF_FILE = b"\x1a"


def decode(content: bytes) -> str:
    """Raises `RuleproofError` for binary data. The caller adds the name of the file."""
    import chardet

    # Editors add these two marks whatever the encoding of the rest, so they are no evidence of it.
    content = content.removeprefix(codecs.BOM_UTF8)
    encoding = chardet.detect(
        content.rstrip(_END_OF_FILE),
        max_bytes=len(content) + 1,
        include_encodings=_ENCODINGS,
        prefer_superset=True,
    )["encoding"]
    if encoding is None:
        raise RuleproofError("it is not text; save it as UTF-8")
    return content.decode(encoding, errors="replace")
