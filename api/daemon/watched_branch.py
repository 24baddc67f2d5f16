"""One life of a branch that something was said on, and finding out from git what has become of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from ...extractors.sources.git import landing
from ...schema.bodies import BranchOutcome
from ...schema.branches import BranchState
from ...schema.times import DAY, SECOND
from ..branch import DETACHED, branch_of, log_of, main_lines
from ..repository import Repository, read

# For so long a deleted branch may still be merged on the remote, or be brought back.
_AFTERLIFE = 30 * DAY
_MAKES_A_COMMIT = ("commit", "cherry-pick", "revert", "am:")


class _Logged(NamedTuple):
    """A line of a reference log."""

    old: str
    new: str
    at: int
    message: str


@dataclass
class Watched:
    project: str
    branch: str
    # As in `Repository`.
    top: str
    own: str
    common: str
    noted_at: int
    # The first line of its reference log.
    born: str = ""
    tip: str = ""
    has_commits: bool = False
    # Its tip when it last landed.
    landed: str = ""
    # Once it is gone: the `through` of the outcome that said so.
    gone_at: int | None = None
    is_done: bool = False

    @classmethod
    def of_note(cls, note: dict[str, Any]) -> "Watched":
        log = note.pop("log")
        watched = cls(**note, born=log[0] if log else "")
        watched.read_log(log)
        return watched

    def is_the_same(self, other: "Watched") -> bool:
        return self.gone_at is None and (self.project, self.branch, self.born) == (
            other.project,
            other.branch,
            other.born,
        )

    def take_over(self, noted: "Watched") -> None:
        self.top, self.own, self.common, self.noted_at = noted.top, noted.own, noted.common, noted.noted_at
        self.tip, self.has_commits = noted.tip or self.tip, self.has_commits or noted.has_commits

    def read_log(self, lines: Sequence[str]) -> None:
        log = _parsed(lines)
        if self.branch.startswith(DETACHED):  # Its log is the worktree's, which was on other branches before.
            log = _since_last_checkout(log)
        self.tip = log[-1].new if log else self.tip
        self.has_commits |= any(each.message.startswith(_MAKES_A_COMMIT) for each in log)


class Look:
    """At one repository, at one moment."""

    def __init__(self, common: str, now: int) -> None:
        self._folder, self._now = Path(common), now
        self._repository = Repository(common, common)
        self._references = landing.references(self._folder)
        self._main_lines = main_lines(self._repository)
        self._mains = landing.called(self._references, self._main_lines)
        self._main_tips = sorted(set(self._mains.values()))
        # The branches that took over from one that is gone.
        self.heirs: list[Watched] = []

    def at(self, watched: Watched) -> BranchOutcome | None:
        """Brings `watched` up to date, and gives what is news."""
        is_there = watched.gone_at is None and self._follow(watched)
        if is_there and watched.branch in self._main_lines:  # It has been made the default.
            watched.is_done = True
            return self._outcome(watched, BranchState.LANDED, self._now)
        is_readable = watched.tip and self._main_tips and landing.has_commit(self._folder, watched.tip)
        if is_there and watched.tip == watched.landed:
            return None
        found = landing.arrival(self._folder, watched.tip, self._main_tips) if is_readable else None
        watched.has_commits |= bool(found and not found.is_contained)
        through = self._now if is_there else self._end_of(watched)
        if found and found.commit and watched.has_commits:
            watched.landed, watched.is_done = watched.tip, not is_there
            return self._outcome(watched, BranchState.LANDED, through) | {"at": self._landed_at(found.commit)}
        return None if is_there else self._without_landing(watched, found, through)

    def _without_landing(self, watched: Watched, found: landing.Arrival | None, through: int) -> BranchOutcome | None:
        is_news, watched.gone_at = watched.gone_at is None, through
        if heir := self._heir(watched, found, is_news):
            born = next(iter(log_of(self._repository, heir)), "")
            self.heirs.append(replace(watched, branch=heir, born=born, gone_at=None))
            watched.is_done = True
            return self._outcome(watched, BranchState.OPEN, through) | {"into": heir}
        watched.is_done = not found or found.is_contained or self._now > through + _AFTERLIFE
        # Without commits of its own, what was decided on it may have been carried out anywhere.
        is_sure = found and not (found.is_contained or found.is_partial)
        state = BranchState.ABANDONED if is_sure else BranchState.UNKNOWN
        return self._outcome(watched, state, through) if is_news else None

    def _follow(self, watched: Watched) -> bool:
        """Finds its last tip. False if it is gone."""
        worktree = Repository(watched.top, watched.own)
        if watched.branch.startswith(DETACHED):
            if branch_of(worktree) == watched.branch and not self._rebirth(watched):
                watched.read_log(log_of(worktree, watched.branch))
                watched.tip = read(watched.own, "HEAD").strip()
                return True
        elif self._rebirth(watched):
            return False
        elif tips := landing.called(self._references, [watched.branch]):
            watched.read_log(log_of(self._repository, watched.branch))
            watched.tip = next(iter(tips.values()))
            return True
        elif branch_of(worktree) == watched.branch:  # It has no commit yet.
            return True
        self._read_last_stay(watched, _parsed(read(watched.own, "logs", "HEAD").splitlines()))
        return False

    def _read_last_stay(self, watched: Watched, log: Sequence[_Logged]) -> None:
        """A deleted branch's log goes with it, but the worktree's says what was done there until it was left."""
        for place, entry in reversed(list(enumerate(log))):
            left = f"checkout: moving from {entry.old if watched.branch.startswith(DETACHED) else watched.branch} to "
            if entry.message.startswith(left) and entry.at + SECOND > watched.noted_at:
                stay = _since_last_checkout(log[:place])
                watched.has_commits |= any(each.message.startswith(_MAKES_A_COMMIT) for each in stay)
                if not (watched.tip and landing.leads_to(self._folder, entry.old, [watched.tip])):
                    watched.tip = entry.old
                return

    def _rebirth(self, watched: Watched) -> _Logged | None:
        """The beginning of another life under its name."""
        is_detached = watched.branch.startswith(DETACHED)
        first = log_of(Repository(watched.top, watched.own) if is_detached else self._repository, watched.branch)[:1]
        return next(iter(_parsed(first)), None) if watched.born and first != [watched.born] else None

    def _end_of(self, watched: Watched) -> int:
        if watched.gone_at is not None:
            return watched.gone_at
        reborn = self._rebirth(watched)
        return max(reborn.at, watched.noted_at) if reborn else self._now

    def _heir(self, watched: Watched, found: landing.Arrival | None, has_just_gone: bool) -> str | None:
        """It was renamed, merged into another branch that has yet to land, or got a name after being detached."""
        local = [landing.short_name(name) for name in self._references if name.startswith("refs/heads/")]
        renamed = f"\tBranch: renamed refs/heads/{watched.branch} to "
        heirs = [name for name in local if has_just_gone and renamed in "".join(log_of(self._repository, name))]
        if found and not found.is_contained:
            heirs += landing.containing(self._folder, watched.tip)
        elif watched.branch.startswith(DETACHED) and (named := branch_of(Repository(watched.top, watched.own))):
            first = _parsed(log_of(self._repository, named))[:1]
            heirs += [named for each in first if each.new == watched.tip and each.at + SECOND > watched.noted_at]
        return next((name for name in heirs if name not in (*self._main_lines, "HEAD") and " " not in name), None)

    def _landed_at(self, commit: str) -> int:
        """When a main line of this clone first had it. Until then people there spoke of the code without it."""
        with_it = landing.since(self._folder, commit, self._main_tips)
        return min([self._now, *(each.at + SECOND for each in self._moves_of_main() if each.new in with_it)])

    def _moves_of_main(self) -> Iterator[_Logged]:
        for name in self._mains:
            yield from _parsed(read(str(self._folder), "logs", name).splitlines())

    def _outcome(self, watched: Watched, state: BranchState, through: int) -> BranchOutcome:
        return {"branch": watched.branch, "state": str(state), "through": through, "at": through, "automatic": True}


def _parsed(lines: Sequence[str]) -> list[_Logged]:
    parts = ((head.split(" "), message) for head, _, message in (line.partition("\t") for line in lines))
    return [
        _Logged(f[0], f[1], int(f[-2]) * SECOND, message) for f, message in parts if len(f) > 4 and f[-2].isdecimal()
    ]


def _since_last_checkout(log: Sequence[_Logged]) -> list[_Logged]:
    return list(
        log[max((place for place, each in enumerate(log) if each.message.startswith("checkout:")), default=0) :]
    )
