"""A document on its way in, and what it gives."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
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
    # Whether it is a copy of another project's. By default its `source` tells.
    vendored: bool | None = None

    @cached_property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.source.removesuffix(".gz"))

    @cached_property
    def public_text(self) -> str:
        """A secret or a private span can cover many blocks, so it must go before the text is cut up."""
        return redact(self.text)

    @cached_property
    def markdown_text(self) -> str:
        """Its lines are those of `public_text`."""
        return as_markdown(self.public_text.replace("\xa0", " "), self.path.suffix.lower())

    @cached_property
    def markdown(self) -> Markdown:
        return parse_markdown(self.markdown_text)

    def observations(
        self,
        *,
        extract: bool,
        at: int | None = None,
        tags: tuple[str, ...] = ("document",),
        aside: Sequence[tuple[int, int]] = (),
    ) -> list[ObservationDraft]:
        """The whole text: one observation, unless it is too long or has lines to set `aside` from extraction."""
        title = (self.markdown.title or self.path.stem)[:NAME_CHARS]
        at = self.changed_at if at is None else at
        return [
            ObservationDraft(
                part, Role.DOCUMENT, title=title, at=at, source=self.source, tags=tags, extract=extract and not is_aside
            )
            for is_aside, text in _stretches(self.public_text, aside)
            for part in _parts(text)
            if part.strip()
        ]


def _stretches(text: str, aside: Sequence[tuple[int, int]]) -> list[tuple[bool, str]]:
    """A blank line goes with the one before it."""
    if not aside:
        return [(False, text)]
    numbers = {number for start, end in set(aside) for number in range(start, end)}
    lines, is_aside = [], False
    for number, line in enumerate(re.split(r"(?<=\n)", text)):
        is_aside = number in numbers if line.strip() else is_aside
        lines.append((is_aside, line))
    return [(is_aside, "".join(line for _, line in run)) for is_aside, run in groupby(lines, lambda each: each[0])]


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
        text = re.sub(r"(?:link|xref):([^\s\[]{1,300}+)\[([^\[\]]*+)\]", r"[\2](\1)", text)
        text = re.sub(r"(?m)^-{4,}$", "```", text)
    elif suffix == ".rst":
        text = re.sub(r"(?m)^([=*#~^-])\1{2,}+\n(.+)\n\1{3,}+$", r"\n# \2\n", text)
        text = re.sub(r"(?m)^(\S.*+)\n([*#~^+\"])\2{2,}+$", r"## \1\n", text)
        text = re.sub(r"(?::doc:)?`([^`<]+) <([^`>]++)>`_*", r"[\1](\2)", text)
        text = re.sub(r":doc:`([^`\n]++)`", r"[\1](\1)", text)
    elif suffix in (".md", ".markdown"):
        # Older renderers took "##Status" for a heading.
        return re.sub(r"(?m)^(#{2,4})(?=[A-Z])", r"\1 ", text)
    else:
        return text
    return re.sub(r"(?m)^:([\w -]+):", r"\1:", text)
