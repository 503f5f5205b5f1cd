"""Makes a user's text safe to show in a terminal."""

import re


def printable(text: str) -> str:
    return re.sub(
        r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", lambda match: ascii(match[0])[1:-1], text
    )
