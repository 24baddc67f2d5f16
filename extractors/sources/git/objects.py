"""A repository's commits, trees and blobs, as git prints them."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ....schema.limits import DOCUMENT_BYTES
from ....schema.times import SECOND
from .command import git, names

_FORMAT = "--format=%H%x00%P%x00%aN%x00%at%x00%ct%x00%B"
_FIELDS = 6
_DIGITS_OF_A_TIME = 11
_LAYOUT = ("-z", "--raw", "--no-abbrev", "--diff-merges=first-parent")
# Whatever the user's own settings say.
_PLAIN = ("--no-ext-diff", "--no-textconv", "--no-relative", "--encoding=UTF-8")


@dataclass(frozen=True, slots=True)
class Change:
    # A, C, D, M, R or T, as `git log --raw` has them.
    status: str
    path: str
    old_path: str
    blob: str


@dataclass(frozen=True, slots=True)
class Commit:
    """A merge's changes are those against its first parent."""

    sha: str
    parents: tuple[str, ...]
    author: str
    authored_at: int
    committed_at: int
    message: str
    changes: tuple[Change, ...]
    # As an observation has them. `hunks.py` fills them in.
    symbols: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    rewritten: tuple[str, ...] = ()

    @property
    def short(self) -> str:
        return self.sha[:10]

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0][:200]


def log(top: Path, *options: str, paths: Iterable[str] = (), revisions: Sequence[str] = ("HEAD",)) -> list[Commit]:
    """The commits that lead to the revisions, newest first."""
    output = git(top, "log", *_LAYOUT, *_PLAIN, _FORMAT, *options, "--stdin", stdin=_lines([*revisions, "--", *paths]))
    return list(_commits(output.decode("utf-8", "replace").split("\0")))


def show(top: Path, shas: Sequence[str]) -> list[Commit]:
    """Just these commits, in this order, as far as the repository has them."""
    return log(top, "--find-renames", "--no-walk=unsorted", "--ignore-missing", revisions=shas) if shas else []


def rev_list(top: Path, revisions: Sequence[str], *options: str) -> list[str]:
    return git(top, "rev-list", "--ignore-missing", "--stdin", *options, stdin=_lines(revisions)).decode().split()


def files_at(top: Path, revision: str) -> dict[str, str]:
    """The blob of each path."""
    entries = (entry.partition("\t") for entry in names(git(top, "ls-tree", "-r", "-z", revision)))
    return {path: header.split()[2] for header, _, path in entries}


def cut_off(top: Path) -> set[str]:
    """The commits at which a shallow clone ends. Git shows each as if it had added every file."""
    path = top / os.fsdecode(git(top, "rev-parse", "--git-path", "shallow").rstrip(b"\r\n"))
    return set(path.read_text("ascii").split()) if path.is_file() else set()


def _lines(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines if "\n" not in line).encode("utf-8", "replace")


def blobs(top: Path, ids: Iterable[str]) -> dict[str, bytes]:
    """Less those that are too large to be a document. Git keeps them compressed, so they may be any size."""
    sizes = map(str.split, git(top, "cat-file", "--batch-check", stdin=_lines(set(ids))).decode().splitlines())
    small = (each[0] for each in sizes if len(each) == 3 and int(each[2]) <= DOCUMENT_BYTES)
    output = git(top, "cat-file", "--batch", stdin=_lines(small))
    found, at = {}, 0
    while at < len(output):
        end = output.index(b"\n", at)
        header, at = output[at:end].decode().split(), end + 1
        if len(header) == 3:
            found[header[0]] = output[at : at + int(header[2])]
            at += int(header[2]) + 1
    return found


def _instant(seconds: str) -> int:
    """Git keeps whatever a broken tool gave it as a date. What is none becomes 1970, as git itself shows it."""
    return int(seconds) * SECOND if seconds.isdecimal() and len(seconds) <= _DIGITS_OF_A_TIME else 0


def _commits(tokens: list[str]) -> Iterator[Commit]:
    at = 0
    while at + _FIELDS <= len(tokens):
        sha, parents, author, authored, committed, message = tokens[at : at + _FIELDS]
        at += _FIELDS
        changes = []
        while at < len(tokens) and tokens[at].lstrip("\n").startswith(":"):
            *_, blob, status = tokens[at].split()
            paths = tokens[at + 1 : at + (3 if status[0] in "RC" else 2)]
            changes.append(Change(status[0], paths[-1], paths[0], blob))
            at += 1 + len(paths)
        times = map(_instant, (authored, committed))
        yield Commit(
            sha.strip(), tuple(parents.split()), author, next(times), next(times), message.strip(), tuple(changes)
        )
