"""Dropping what a person put between `<private>` tags. Hooks import this: keep it light."""

from __future__ import annotations

import re

from ..mask import MASK

_ATTRIBUTE = r"""\s{1,8}+[\w-]{1,40}+ ?= ?(?:"[^"\n]{0,300}+"|'[^'\n]{0,300}+'|[^<>\n]{1,300}+)"""
_TAG = rf"(?i)<(/?)private(?:{_ATTRIBUTE}){{0,8}}+\s{{0,8}}>"
# Logs write `<private>` in place of a value.
_LOGGED = r"(?i)\b(?:logs?|logged|console|error|failed|refused|denied|kernel)\b|\d\d:\d\d:\d\d|\[\d"


def private_spans(text: str) -> list[tuple[int, int, str]]:
    """Each with what it leaves. One that is never closed runs to the end, and leaves a mask to show the loss."""
    tags = [tag for tag in re.finditer(_TAG, text) if not _is_quoted(text, tag)]
    opened: list[re.Match[str]] = []
    spans: list[tuple[int, int, str]] = []
    for tag in tags:
        if not tag[1]:
            opened.append(tag)
        elif opened:
            spans.append((opened.pop().start(), tag.end(), ""))
    if unclosed := next((tag for tag in opened if not _stands_for_a_value(text, tag)), None):
        spans.append((unclosed.start(), len(text), MASK))
    return sorted(spans)


def without_private_spans(text: str) -> str:
    kept: list[str] = []
    position = 0
    for start, end, mark in private_spans(text):
        if start >= position:
            kept += (text[position:start], mark)
            position = end
    return "".join(kept) + text[position:]


def _is_quoted(text: str, tag: re.Match[str]) -> bool:
    """A tag in backquotes is only being talked about."""
    return text[tag.start() - 1 : tag.start()] == text[tag.end() : tag.end() + 1] == "`"


def _stands_for_a_value(text: str, tag: re.Match[str]) -> bool:
    """A tag that opens a span has its text right behind it, or starts a line. One in a log stands apart, in a line."""
    before = text[max(0, tag.start() - 200) : tag.start()].rpartition("\n")[2]
    after = text[tag.end() : tag.end() + 200].partition("\n")[0]
    if tag[0] != "<private>" or not before.strip() or after[:1].isalnum():
        return False
    return before[-1] in "=([\"'/@" or after[:1] in tuple(".,:;)") or bool(re.search(_LOGGED, before + after))
