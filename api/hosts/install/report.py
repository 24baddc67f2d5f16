"""Tells the user what install and uninstall did, or would do."""

import difflib
import os
import re

from ....extractors.redact import redact
from ..tools import ALLOWED
from .installer import FileOutcome, Outcome


def describe(outcome: Outcome, *, dry_run: bool, removing: bool) -> list[str]:
    lines = [outcome.title]
    for file in outcome.files:
        if file.problem:
            lines.append(f"  left untouched  {_short(file.path)}: {file.problem}. Mend it and run this again.")
        elif file.before != file.after:
            lines.append(f"  {_verb(file, dry_run):<14}  {_short(file.path)}")
            lines += _diff(file) if dry_run else []
        elif not removing and not file.kept:
            lines.append(f"  {'up to date':<14}  {_short(file.path)}")
        remedy = "--force removes it" if removing else "--force replaces it"
        for what in file.kept:
            lines.append(f"  {'kept yours':<14}  {_short(file.path)}: {what} is not as we write it; {remedy}.")
    if len(lines) == 1:
        lines.append("  nothing to remove")
    if outcome.allows:
        verb = "would allow" if dry_run else "allowed"
        lines.append(f"  {verb:<14}  {', '.join(ALLOWED)}: they run without asking, and none of them erases")
    return lines + [f"  Next: {note}" for note in outcome.notes if not dry_run]


def _verb(file: FileOutcome, dry_run: bool) -> str:
    verb = "create" if file.before is None else "delete" if file.after is None else "update"
    return f"would {verb}" if dry_run else f"{verb}d"


def _short(path: str) -> str:
    home = os.path.expanduser("~") + os.sep
    return "~" + os.sep + path.removeprefix(home) if path.startswith(home) else path


def _diff(file: FileOutcome) -> list[str]:
    """The lines around ours can hold other servers' keys, and a diff is what gets pasted into a bug report."""
    before, after = (re.split(r"\r?\n", text.removesuffix("\n")) if text else [] for text in (file.before, file.after))
    return [redact(line) for line in difflib.unified_diff(before, after, file.path, file.path, n=2, lineterm="")]
