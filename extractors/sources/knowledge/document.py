"""A document on its way in, and what it gives."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from ....schema.drafts import ObservationDraft
from ....schema.kinds import Role
from ....schema.limits import NAME_CHARS, OBSERVATION_BYTES
from ...redact import redact
from .markdown import Markdown, parse_markdown

# A character takes up to four bytes, and redaction can lengthen a text.
_PART_CHARS = OBSERVATION_BYTES // 5


@dataclass(frozen=True)
class Document:
    # Its path in its repository or, outside one, its whole path; always with forward slashes.
    source: str
    text: str
    created_at: int
    changed_at: int

    @cached_property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.source.removesuffix(".gz"))

    @cached_property
    def public_text(self) -> str:
        """A secret or a private span can cover many blocks, so it must go before the text is cut up."""
        return redact(self.text)

    @cached_property
    def markdown(self) -> Markdown:
        return parse_markdown(as_markdown(self.public_text.replace("\xa0", " "), self.path.suffix.lower()))

    def observations(self, *, extract: bool, at: int | None = None, tag: str = "document") -> list[ObservationDraft]:
        """The whole text: as one observation, unless it is too long for that."""
        title = (self.markdown.title or self.path.stem)[:NAME_CHARS]
        at = self.changed_at if at is None else at
        return [
            ObservationDraft(part, Role.DOCUMENT, title=title, at=at, source=self.source, tags=(tag,), extract=extract)
            for part in _parts(self.public_text)
            if part.strip()
        ]


def _parts(text: str) -> list[str]:
    parts = []
    while len(text) > _PART_CHARS:
        cut = next(
            (at for mark in ("\n\n", "\n", " ") if (at := text.rfind(mark, _PART_CHARS // 2, _PART_CHARS)) > 0),
            _PART_CHARS,
        )
        parts.append(text[:cut])
        text = text[cut:]
    return [*parts, text]


def as_markdown(text: str, suffix: str) -> str:
    """Just enough of AsciiDoc and reStructuredText to find headings, fields and links with the Markdown parser."""
    if suffix in (".adoc", ".asciidoc"):
        text = re.sub(r"(?m)^(=+) ", lambda heading: "#" * len(heading[1]) + " ", text)
        text = re.sub(r"(?:link|xref):([^\s\[]+)\[([^\]]*)\]", r"[\2](\1)", text)
        text = re.sub(r"(?m)^-{4,}$", "```", text)
    elif suffix == ".rst":
        text = re.sub(r"(?m)^([=*#~^-])\1{2,}\n(.+)\n\1{3,}$", r"# \2", text)
        text = re.sub(r"(?m)^(\S.*)\n([*#~^+\"])\2{2,}$", r"## \1", text)
        text = re.sub(r"(?::doc:)?`([^`<]+) <([^`>]+)>`_*", r"[\1](\2)", text)
        text = re.sub(r":doc:`([^`]+)`", r"[\1](\1)", text)
    elif suffix in (".md", ".markdown"):
        # Older renderers took "##Status" for a heading.
        return re.sub(r"(?m)^(#{2,4})(?=[A-Z])", r"\1 ", text)
    else:
        return text
    return re.sub(r"(?m)^:([\w -]+):", r"\1:", text)
