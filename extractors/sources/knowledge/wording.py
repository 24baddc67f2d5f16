"""Where a document says what a fact says. The fact has lost the markup and may have gained a heading."""

import re

from .markdown import unmarked, without_comments

# A list marker, or the label of a field in front matter.
_OPENING = re.compile(r"^\s*(?:\d+[.)]\s|description:)")
_TELLING_WORDS = 3


def spans_saying(text: str, statement: str) -> list[tuple[int, int]]:
    """The lines, or table cells, whose words run through the statement. Headings and lead-ins serve others too."""
    said = _words(statement)
    spans: list[tuple[int, int]] = []
    for line in re.finditer(r"(?m)^[ \t>*+-]*+([^#\n].*)$", text):
        parts = [_words(part) for part in (line[1].split("|") if line[1][0] == "|" else [line[1]])]
        parts = [part for part in parts if part.strip()]
        if parts and all(part in said for part in parts) and not line[1].rstrip("* ").endswith(":"):
            continues = bool(spans) and not text[spans[-1][1] : line.start(1)].strip()
            if continues or said.endswith(parts[-1]) or len("".join(parts).split()) >= _TELLING_WORDS:
                spans.append(line.span(1))
    return spans


def _words(text: str) -> str:
    bare = unmarked(_OPENING.sub("", without_comments(text)))
    return " ".join(["", *re.findall(r"[^\W_]+", bare.casefold()), ""])
