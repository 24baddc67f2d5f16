"""Bytes into text, for files and for what git holds of them."""

import json

from ...schema.errors import BadInput


def decoded(content: bytes) -> str:
    """In whichever encoding it was saved, with `\\n` for line ends."""
    try:
        text = content.decode(json.detect_encoding(content[:4]))
    except UnicodeDecodeError:
        from charset_normalizer import from_bytes

        if (best := from_bytes(content).best()) is None:
            raise BadInput("It is not text in any known encoding. Save it as UTF-8.") from None
        text = str(best)
    return text.replace("\r\n", "\n").replace("\r", "\n")
