"""When each dependency came, changed its version and went."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from ....schema.drafts import PROJECT_SUBJECT, FactDraft
from .history import CommitFact, fact_from
from .manifests import OTHER_PEOPLES, READERS, Dependencies, read_manifest
from .objects import Commit

MANIFEST_PATHS = (
    *(f":(glob)**/{pattern}" for pattern in READERS),
    *(f":(glob,exclude)**/{folder}/**" for folder in OTHER_PEOPLES),
)


def is_manifest(path: str) -> bool:
    return any(fnmatchcase(posixpath.basename(path), pattern) for pattern in READERS)


def dependency_facts(line: Sequence[Commit], blobs: Mapping[str, bytes]) -> Iterator[CommitFact]:
    """A folder's manifests count together, so a move from requirements.txt to pyproject.toml removes nothing."""
    declared: dict[str, dict[str, Dependencies]] = defaultdict(dict)
    for commit in line:
        folders = sorted({posixpath.dirname(change.path) for change in commit.changes})
        before = {folder: _merged(declared[folder]) for folder in folders}
        for change in commit.changes:
            folder, name = posixpath.split(change.path)
            if change.status == "D":
                declared[folder].pop(name, None)
            elif change.blob in blobs and (found := read_manifest(name, blobs[change.blob])) is not None:
                declared[folder][name] = found
        for folder in folders:
            for draft in _differences(commit, folder, before[folder], _merged(declared[folder])):
                yield draft, commit


def _merged(manifests: Mapping[str, Dependencies]) -> Dependencies:
    return {name: wanted for _, each in sorted(manifests.items()) for name, wanted in each.items() if name.strip()}


def _differences(commit: Commit, folder: str, before: Dependencies, after: Dependencies) -> Iterator[FactDraft]:
    subject, who = (folder, folder) if folder else (PROJECT_SUBJECT, "The project")
    for name in sorted(before.keys() | after.keys()):
        if (name in before) != (name in after):
            text = f"{who} {'depends' if name in after else 'no longer depends'} on {name}."
            draft = fact_from(commit, folder, text, subject, "depends on")
            yield replace(draft, key=f"{draft.key}:{name}", object=name, object_kind="package", negated=name in before)
        old, new = (_version(each.get(name, "")) for each in (before, after))
        if old != new:
            text = f"{who} {'requires' if new else 'no longer requires'} {name} {new or old}."
            draft = fact_from(commit, folder, text, f"{name} in {folder}" if folder else name, "required version")
            yield replace(draft, value=new or old, negated=not new, exclusive=True, about=(name,) if folder else ())


def _version(wanted: str) -> str:
    return "" if wanted.strip() == "*" else wanted.strip()
