"""Undoing the line breaks that an editor put into a paragraph."""

import re

_ITEM = re.compile(r"[-*+•]\s|\(?\w{1,2}[.)]\s|#{1,6}\s|[>|]")
_FIELD = re.compile(r"[A-Z][\w-]*+:\s")
_CODE = re.compile(r"[$%] |.*(?:[{};]|=>)$")
_SENTENCE_END = re.compile(r"[.!?:。][)\"'`]*$")
# Editors wrap at 72 or so. A line that leaves room up to here for the next word was ended on purpose.
_NARROWEST = 60
_CODE_INDENT = 4


def unwrapped(text: str) -> str:
    """Each paragraph and list item on one line. Breaks become spaces, so that offsets into the text still hold."""
    lines = text.split("\n")
    parts: list[str] = []
    is_fenced = is_item = False
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        is_fence = line.lstrip().startswith(("```", "~~~"))
        is_fenced ^= is_fence
        if not parts or parts[-1] == "\n":
            is_item = bool(_ITEM.match(line.lstrip()))
        goes_on = not (is_fenced or is_fence) and _goes_on(line, following, is_item)
        parts += [line, " " if goes_on else "\n"]
    return "".join(parts[:-1])


def _goes_on(line: str, following: str, is_item: bool) -> bool:
    said, next_said = line.strip(), following.strip()
    if not said or not next_said or said[0] in "#|" or next_said.startswith(("```", "~~~")) or _ITEM.match(next_said):
        return False
    indent, next_indent = (len(each) - len(each.lstrip()) for each in (line.expandtabs(4), following.expandtabs(4)))
    if is_item and next_indent:
        return not said.endswith(":")
    if max(indent, next_indent) >= _CODE_INDENT or _CODE.match(next_said) or _FIELD.match(next_said):
        return False
    is_full = len(line) + 1 + len(next_said.split(None, 1)[0]) > _NARROWEST
    if _SENTENCE_END.search(said[-5:]):
        return is_full and not is_item and (next_said[0].islower() or not said.endswith(":"))
    return is_full or next_said[0].islower() or said.endswith(",")
