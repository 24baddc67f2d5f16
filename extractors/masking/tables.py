"""Secrets known by the heading that they stand under. Hooks import this: keep it light."""

from __future__ import annotations

import re

from ..mask import is_placeholder
from .shapes import DIGEST, PLAIN, is_said_of_secrets, shape_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .shapes import Spans

_COLUMN = r"(?i)(?:\w{1,20}[ _])?(?:pass(?:word|wd|phrase)?|pwd?|secret|token|(?:api|access|secret)[ _]?key)"


def under_headings(text: str) -> Spans:
    if "kind: Secret" in text:
        yield from _secret_manifests(text)
    if "\n" in text:
        yield from _columns(text)
    if "VALUES" in text or "values" in text:
        yield from _inserted(text)


def _secret_manifests(text: str) -> Spans:
    """Everything under `data` in a Kubernetes Secret, whatever it is called."""
    position = 0
    for document in text.split("\n---"):
        if "kind: Secret" in document:
            for block in re.finditer(r"(?m)^( {0,40})(?:data|stringData):[ \r]*\n((?:\1 .*\n?)+)", document):
                for found in re.finditer(r"""(?m)^ ++[\w.-]++(?:: +| ?= ?)["']?([^\s"'|>][^\r\n"']*)""", block[2]):
                    if not is_placeholder(found[1]):
                        yield position + block.start(2) + found.start(1), position + block.start(2) + found.end(1)
        position += len(document) + 4


def _columns(text: str) -> Spans:
    """The cells under a heading such as "password": in Markdown, CSV or a database's output."""
    cell, column, width, position, least = "", -1, 0, 0, DIGEST
    for line in text.split("\n"):
        if column >= 0:
            cells = list(re.finditer(cell, line))
            if len(cells) == width:
                yield from _cell(cells[column], position, least)
            elif line.strip(" -+|:=\r"):
                column = -1
        if (
            column < 0
            and len(line) < 300
            and any(word in line.lower() for word in ("pass", "pw", "secret", "token", "key"))
        ):
            cell = (
                r"[^|]+" if "|" in line else r"[^\t]+" if "\t" in line else r"[^,]+" if "," in line else r"\S+(?: \S+)*"
            )
            headings = [each.strip(' *"\r') for each in re.findall(cell, line.rstrip())]
            if len(headings) > 1 and all(
                each.replace("_", "").replace(" ", "").isalpha() and each.count(" ") < 3 for each in headings
            ):
                column = next((place for place, each in enumerate(headings) if re.fullmatch(_COLUMN, each)), -1)
                width, least = len(headings), PLAIN if "pass" in headings[column].lower() else DIGEST
        position += len(line) + 1


def _inserted(text: str) -> Spans:
    for found in re.finditer(r"(?i)\(([\w\s,`\"]{1,400}+)\)\s{0,40}values\s{0,40}\(([^\n]{1,600})", text):
        values = re.compile(r"(?:'[^']*'|\w+\([^()]*\)|[^,()'])+").finditer(text, *found.span(2))
        for heading, value in zip(found[1].split(","), values, strict=False):
            if re.fullmatch(_COLUMN, heading.strip(' \n`"')) and "'" in value[0] and "(" not in value[0]:
                yield from _cell(value, 0, PLAIN)


def _cell(found: re.Match[str], offset: int, least: int) -> Spans:
    value = found[0].strip(" \r`\"'")
    if len(value) > 4 and " " not in value and shape_of(value) >= least and not is_said_of_secrets(value):
        start = offset + found.start() + found[0].index(value)
        yield start, start + len(value)
