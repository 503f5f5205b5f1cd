"""Turns the bytes of a user's file into text, for formats whose standard does not fix an encoding."""

from __future__ import annotations

import codecs

from ruleproof.language.errors import RuleproofError

NOT_TEXT = "it is not text; save it as UTF-8"

# With more code pages to choose from, one accented letter in a short file could be read as another.
_ENCODINGS = ["ascii", "utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "latin-1"]

# The detector would refuse text for its control characters, for a start such as `%PDF-`, or for half of a
# surrogate pair. So it sees each such byte as a harmless one, which is valid in the same places.
_MASK = bytes.maketrans(bytes([*range(1, 0x80), *range(0xD8, 0xE0)]), b"\t" * 31 + b"e" * 96 + b"\xc3" * 8)


def decode(content: bytes) -> str:
    """Raises `RuleproofError` for binary data. The caller adds the name of the file."""
    import chardet

    content = content.removeprefix(codecs.BOM_UTF8)  # Some editors add it whatever the encoding.
    found = chardet.detect(
        content.translate(_MASK),
        max_bytes=len(content) + 1,
        include_encodings=_ENCODINGS,
        prefer_superset=True,
    )
    if found["encoding"] is None:
        raise RuleproofError(NOT_TEXT)
    return content.decode(found["encoding"], errors="replace")
