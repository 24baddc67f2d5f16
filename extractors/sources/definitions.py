"""The functions and types that a diff or an edit changes, told by the lines that open them.

Hooks import this: keep it light.
"""

from __future__ import annotations

import re

from ...schema.files import symbol_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

# In these a signature opens with no keyword.
_BARE_SIGNATURES = ("c", "h", "cc", "cpp", "hpp", "cs", "java", "dart", "js", "jsx", "mjs", "cjs", "ts", "tsx", "sh")
SOURCE_SUFFIXES = (*_BARE_SIGNATURES, "py", "go", "rs", "rb", "php", "kt", "swift", "scala", "ex", "lua", "pl", "zig")
_KEYWORD = (
    r"\s*(?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|internal|static|final|abstract|async|unsafe"
    r"|override|suspend|open|data|sealed|local) +)*"
    r"(?:(?:defp?|class|func|fun|fn|function\*?|sub|type|interface|struct|enum|trait|record) +(?:\([^()]*\) *)?"
    r"(?:self\.)?(\w+)(?= *(?:[(\[<:{=?!]|$)| (?:struct|interface|func|extends|implements)\b)"
    r"|(?:const|let) +(\w+) *= *(?:async +)?(?:function\b|(?:\([^()]*\)|\w+)[^=]{0,80}=>))"
)
_SIGNATURE = r"\s*(?:[\w<>\[\],*&:?]+ +){0,6}[*&]*(?:\w+::)*(\w+)\([^;()]*\)[^;()=]*\{\s*$"
_STATEMENT = r"\s*(?:if|for|while|switch|catch|return|else|new|await|function|using|lock|synchronized)\b"
# These go with what follows, or close what went before.
_BETWEEN = ("#", "//", "/*", "*", "@", ")", "]", "}", "{", "end")
_LONGEST_LINE = 300
_MOST_OF_AN_EDIT = 30


def defined_by(line: str, path: str) -> str | None:
    line = line[:_LONGEST_LINE]
    if found := re.match(_KEYWORD, line):
        return found[1] or found[2]
    if path.rpartition(".")[2] in _BARE_SIGNATURES and not re.match(_STATEMENT, line):
        return found[1] if (found := re.match(_SIGNATURE, line)) else None
    return None


def owned_lines(lines: Iterable[str], path: str, within: str = "") -> Iterator[tuple[str, str, bool]]:
    """For each line of a hunk in a definition: the innermost one, the line, and whether it opens that.

    A line starts with its sign. `within` is the line that the hunk's header quotes.
    """
    opened = [(_depth(within), name)] if (name := defined_by(within, path)) else []
    for line in lines:
        code = line[1:]
        if not code.strip() or code.lstrip().startswith(_BETWEEN):
            continue
        while opened and opened[-1][0] >= _depth(code):
            opened.pop()
        if name := defined_by(code, path):
            opened.append((_depth(code), name))
        if opened:
            yield opened[-1][1], line, bool(name)


def changed_by_edit(path: str, old: str, new: str) -> list[str]:
    """An edit quotes its surroundings too, so a definition counts only if its lines differ."""
    sides: list[dict[str, list[str]]] = [{}, {}]
    if is_source(path):
        for side, text in zip(sides, (old, new), strict=True):
            for name, line, _ in owned_lines((f" {line}" for line in text.splitlines()), path):
                side.setdefault(name, []).append(line)
    before, after = sides
    return [symbol_in(path, name) for name in after | before if before.get(name) != after.get(name)][:_MOST_OF_AN_EDIT]


def changed_by_patch(path: str, patch: str) -> list[str]:
    """`patch` is the hunks of one file, each opened by `@@` and what it lies in."""
    names: dict[str, None] = {}
    for hunk in re.split(r"(?m)^@@(?:.*@@)? ?", f"\n{patch}") if is_source(path) else ():
        within, *lines = hunk.split("\n")
        names |= {name: None for name, line, _ in owned_lines(lines, path, within) if line[0] in "+-"}
    return [symbol_in(path, name) for name in names][:_MOST_OF_AN_EDIT]


def is_source(path: str) -> bool:
    return path.rpartition(".")[2] in SOURCE_SUFFIXES


def _depth(code: str) -> int:
    return len(code) - len(code.lstrip())
