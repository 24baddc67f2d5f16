"""What became of the branch that something was said on, and how that is shown. docs/branches.md states the rules."""

from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from .kinds import FactKind, Trust
from .times import OPEN

Row = Mapping[str, Any]


class BranchState(StrEnum):
    """In the order in which they count, where several branches say the same."""

    LANDED = "LANDED"
    OPEN = "OPEN"
    # It is gone, and git cannot tell whether it landed.
    UNKNOWN = "UNKNOWN"
    ABANDONED = "ABANDONED"


_NOTES: dict[str, str] = {
    BranchState.OPEN: "on branch {}, not landed",
    BranchState.UNKNOWN: "on deleted branch {}, may not have landed",
    BranchState.ABANDONED: "on abandoned branch {}",
}


class Line(NamedTuple):
    """One life of a branch's name: it is open `until` it comes to its `fate`."""

    name: str
    until: int = OPEN
    fate: BranchState = BranchState.OPEN

    @property
    def landed_at(self) -> int:
        return self.until if self.fate == BranchState.LANDED else OPEN

    def state_at(self, instant: int) -> BranchState:
        return BranchState.OPEN if instant < self.until else self.fate


def waits_for_landing(statement: Row) -> bool:
    """Whether it is about the code. How a person likes to work applies everywhere, as does what was approved."""
    if statement["kind"] == FactKind.PREFERENCE or statement["trust"] == Trust.APPROVED:
        return False
    if statement["project"].startswith("@user"):
        return False
    return statement["kind"] != FactKind.RULE or bool(statement.get("subject") or statement.get("about"))


def stamp_of(said: Row) -> dict[str, Any]:
    """What `line_of` needs, for whatever follows from this and must share its fate."""
    return (
        {name: said.get(name) for name in ("unlanded", "branch", "said_at", "machine")} if said.get("unlanded") else {}
    )


def line_of(said: Row, outcomes: Sequence[Row]) -> Line | None:
    """For a statement, an ending or an observation. None on the main line.

    An outcome covers what was said up to its `through`, and a later one with the same `through` corrects it. Another
    machine's branch of the same name may live on, so only a landing covers what was said there.
    """
    if not (said.get("unlanded") and said.get("branch")):
        return None
    name, at = said["branch"], said["said_at" if "said_at" in said else "at"]
    while covering := [
        each
        for each in outcomes
        if each["branch"] == name and at <= each["through"]
        if each["state"] == BranchState.LANDED or each.get("machine") == said.get("machine")
    ]:
        outcome = min(covering, key=lambda each: (each["through"], -each["found_at"]))
        if outcome["state"] != BranchState.OPEN:
            return Line(name, outcome["at"], BranchState(outcome["state"]))
        name, at = outcome.get("into") or name, outcome["through"] + 1
    return Line(name)


def label(names: Sequence[str], state: BranchState) -> dict[str, Any]:
    """The properties by which a fact, or an observation as it is read, says where it stands."""
    if state == BranchState.LANDED:
        return {"unlanded": None, "unlanded_on": None, "branch_state": None}
    return {"unlanded_on": list(names), "branch_state": str(state)}


def branch_note(names: Sequence[str] | None, state: str | None) -> str | None:
    return _NOTES[state].format(" and ".join(names)) if names and state else None


def note_of(row: Row) -> str | None:
    return branch_note(row.get("unlanded_on"), row.get("branch_state"))


def is_abandoned(row: Row) -> bool:
    return row.get("branch_state") == BranchState.ABANDONED


def is_in_force(row: Row, branch: str | None) -> bool:
    """Whether it may outdate anything for a reader on this branch."""
    state = row.get("branch_state")
    return not state or (state == BranchState.OPEN and branch in row["unlanded_on"])


def retirements(version: Row) -> Iterator[tuple[str, int, int, int, int]]:
    """Each branch that has retired it for itself, from and to when, and from and to when that was believed."""
    times = version.get("retired_times") or ()
    for place, name in enumerate(version.get("retired_on") or ()):
        start, end, recorded_from, recorded_to = times[4 * place : 4 * place + 4]
        yield name, start, end, recorded_from, recorded_to


def stored_retirements(listed: Sequence[tuple[str, int, int, int, int]]) -> dict[str, Any]:
    return {
        "retired_on": [name for name, *_ in listed] or None,
        "retired_times": [time for _, *times in listed for time in times] or None,
    }


def retired_on(version: Row, valid_at: int, known_at: int = OPEN - 1) -> list[str]:
    return [
        name
        for name, start, end, recorded_from, recorded_to in retirements(version)
        if start <= valid_at < end and recorded_from <= known_at < recorded_to
    ]
