"""What commits did inside their files, from git's own hunks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ....schema.files import symbol_in
from ....schema.limits import NAME_CHARS
from ..definitions import SOURCE_SUFFIXES, owned_lines
from .command import git
from .objects import Commit, cut_off

_LANGUAGES = ("-c", f"core.attributesFile={Path(__file__).with_name('languages.txt')}")
# A larger file is generated, and a wider commit vendors or reformats.
_PATCHES = (*_LANGUAGES, "-c", "core.bigFileThreshold=300k", "-c", "core.quotePath=false")
_WIDEST_COMMIT = 300
_COMMITS_AT_ONCE = 50
_MOST_LISTED = 200
_REWRITTEN_PERCENT = 70
_FEWEST_LINES_TO_REWRITE = 6
_LAYOUT = (
    *("--patch", "--function-context", "--unified=0", "--find-renames", f"--break-rewrites=/{_REWRITTEN_PERCENT}%"),
    *("--no-prefix", "--no-color", "--no-ext-diff", "--no-textconv", "--no-relative", "--format=%x00%H"),
)
_PATH = re.compile(r"^(?:---|\+\+\+) (?!/dev/null)([^\t\n]+)", re.MULTILINE)
_HUNK = re.compile(r"^@@ [^@]* @@ ?", re.MULTILINE)
_RANGES = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_MOST_LINE_COMMITS = 100


def with_symbols(top: Path, commits: Sequence[Commit]) -> list[Commit]:
    """Only for the paths among their `changes`, so that nothing ignored or cut off is told."""
    wanted = [each.sha for each in commits if len(each.parents) < 2 and 0 < len(each.changes) <= _WIDEST_COMMIT]
    read = {commit.sha: commit for commit in commits}
    for start in range(0, len(wanted), _COMMITS_AT_ONCE):
        arguments = (*wanted[start : start + _COMMITS_AT_ONCE], "--", *(f"*.{each}" for each in SOURCE_SUFFIXES))
        # A partial clone lacks old contents, and git then stops with 128.
        output = git(top, *_PATCHES, "log", "--no-walk=unsorted", *_LAYOUT, *arguments, allowed=(0, 128))
        for entry in output.decode("utf-8", "replace").split("\0"):
            sha, _, patch = entry.partition("\n")
            if sha in read:
                read[sha] = _with_patch(read[sha], patch)
    return list(read.values())


def commits_of_lines(top: Path, path: str, lines: str) -> list[str]:
    """The commits that made these lines of HEAD, newest first. `lines` is a range as `git log -L` takes it."""
    options = ("--no-patch", "--format=%H", f"--max-count={_MOST_LINE_COMMITS}")
    found, unknown = git(top, *_LANGUAGES, "log", f"-L{lines}:{path}", *options).decode().split(), cut_off(top)
    return [sha for sha in found if sha not in unknown]


def line_at_head(top: Path, path: str, line: int) -> int:
    """Where a line of the working copy stands in HEAD. One that was edited since stands where that edit starts."""
    patch = git(top, "diff", "--unified=0", "--no-color", "--no-ext-diff", "HEAD", "--", f":(literal){path}")
    shift = 0
    for numbers in _RANGES.findall(patch.decode("utf-8", "replace")):
        old, old_count, new, new_count = (int(each or 1) for each in numbers)
        if new <= line < new + new_count:
            return max(old, 1)
        if new < line:
            shift += old_count - new_count
    return line + shift


def _with_patch(commit: Commit, patch: str) -> Commit:
    paths = {change.path for change in commit.changes}
    lines: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    openings: dict[tuple[str, str], set[str]] = defaultdict(set)
    rewritten = []
    for path, is_rewritten, hunks in _files(patch):
        if path in paths:
            rewritten += [path] * is_rewritten
            for within, *hunk in (each.split("\n") for each in hunks):
                for name, line, opens in owned_lines(hunk, path, within):
                    lines[path, name][line[0]] += 1
                    openings[path, name].update(line[0] * opens)
    changed = [each for each, signs in lines.items() if signs["+"] or signs["-"]]
    removed = [each for each in changed if openings[each] == {"-"}]
    kept = [each for each in changed if openings[each] != {"-"}]
    # Git shows a rewritten file as taken out and put in whole, which says nothing of its parts.
    rewritten += [symbol_in(*each) for each in kept if each[0] not in rewritten and _is_rewritten(lines[each])]
    return replace(
        commit,
        symbols=_listed([symbol_in(*each) for each in kept]),
        removed=_listed([symbol_in(*each) for each in removed]),
        rewritten=_listed(rewritten),
    )


def _files(patch: str) -> Iterator[tuple[str, bool, list[str]]]:
    for part in patch.split("\ndiff --git ")[1:]:
        header, *hunks = _HUNK.split(part)
        if paths := _PATH.findall(header):
            yield paths[-1], "\ndissimilarity index " in header, hunks


def _is_rewritten(signs: Counter[str]) -> bool:
    before = signs["-"] + signs[" "]
    return signs["-"] >= _FEWEST_LINES_TO_REWRITE and 100 * signs["-"] >= _REWRITTEN_PERCENT * before


def _listed(names: Sequence[str]) -> tuple[str, ...]:
    return tuple(name for name in names if len(name) <= NAME_CHARS)[:_MOST_LISTED]
