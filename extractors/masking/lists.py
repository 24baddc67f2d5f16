"""Command lines that are given as lists of arguments, as in Python, Docker and YAML. Hooks import this."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .shapes import Spans

# One of these is in every such list.
LISTED = ('["', "['", ' "-', " '-", ',"-', ",'-", "- -")
_QUOTED = r"""(?:"[^"\n]{0,500}+"|'[^'\n]{0,500}+')"""
# A variable may stand among the quoted words.
_LIST = (
    rf"{_QUOTED}(?:, ?\[?\s{{0,40}}+(?:{_QUOTED}|[\w.]{{1,40}}+(?=,))){{1,60}}+"
    r"|(?m:^(?: {0,40}+- \S{1,500}+\n){1,60}(?: {0,40}+- \S{1,500}+$))"
)


def in_argument_lists(text: str, find: Callable[[str], Spans]) -> Spans:
    """Each list is written as a shell would have it, so that `find` needs no rules of its own for lists."""
    for found in re.finditer(_LIST, text):
        words = re.compile(_QUOTED + r"|[\w.]+" if found[0][0] in "\"'" else r"(?<=- )\S+")
        line, places = " ", []
        for word in words.finditer(text, *found.span()):
            is_quoted = word[0][0] in "\"'"
            if not is_quoted and found[0][0] in "\"'":
                line += "$variable "
                continue
            start, end = word.span() if not is_quoted or " " in word[0] else (word.start() + 1, word.end() - 1)
            places.append((len(line), start, end))
            line += text[start:end] + " "
        for start, end in find(line.rstrip()):
            for place, first, last in places:
                if place <= start < place + last - first:
                    yield first + start - place, min(last, first + end - place)
