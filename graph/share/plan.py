"""What `everwhen share` would change in a working tree. Nothing is written here."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...extractors.known_secrets import KnownSecrets
from ...extractors.sources.ledger_entries import Entry
from ...extractors.sources.shared.commits import ids_ever_committed
from ...extractors.sources.shared.folder import read_working_tree
from ...extractors.sources.shared.wording import public_wording
from ...schema.branches import is_in_force, retirements
from ...schema.errors import BadInput
from ...schema.files import SHARED, SHARED_FOLDER
from ...schema.ids import digest
from ...schema.kinds import FactKind, Trust
from ...schema.names import sentence_key
from ...schema.rows import AssertionRow, FactRow
from ..context.merit import KNOWN_ELSEWHERE
from ..queries import provenance
from ..queries.briefing import candidate_facts
from ..queries.history import find_fact, not_found
from ..queries.material import LEAST_CONFIDENCE
from ..queries.shared import retired_on_branch, standings
from ..queries.view import View
from ..store.backend import Backend
from ..work.queries.ledger import ledger_entries
from . import choice
from .choice import Withheld
from .declined import declined_ids

_MOST_OF_AN_ORIGIN, _MOST_STATEMENTS, _MOST_REPLACED = 1_000, 100, 3
_NAME_CHARS = 36


@dataclass
class Plan:
    # Each has the path of a new file, and goes with where its words come from.
    additions: list[tuple[Entry, str]] = field(default_factory=list)
    # Entries of the folder that no longer hold in this memory.
    removals: list[Entry] = field(default_factory=list)
    withheld: list[tuple[FactRow, Withheld]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def plan_share(backend: Backend, view: View, top: str, secrets: KnownSecrets, ids: Sequence[str] = ()) -> Plan:
    """With `ids`, only those facts are added, and they need no merit. Nothing of `@user` is ever read."""
    view = replace(view, projects=(view.project,))
    folder = read_working_tree(top)
    overruled = [each.is_overruled for each in standings(view, folder.entries, top)]
    plan = Plan(removals=[each for each, goes in zip(folder.entries, overruled, strict=True) if goes])
    plan.problems = folder.problems
    staying = [each for each in folder.entries if each not in plan.removals]
    present = {name for each in staying for name in (each.id, sentence_key(each.text))}
    gone = ids_ever_committed(Path(top)) | {old_id for each in folder.entries for _, old_id in each.replaces}
    declined = declined_ids(backend.home)
    facts = [_named(view, each) for each in ids] or _candidates(view)
    stated, replaced = _spokesmen(view, facts), _replaced(view, facts, top, declined, folder.entries)
    for fact in facts:
        statements, statement = stated[fact["version_id"]]
        if statement is None:
            plan.withheld += [(fact, Withheld.FROM_A_FILE)] if ids else []
            continue
        names = {fact["id"], *(each["id"] for each in statements)}
        why = choice.never_goes(statement, top)
        if not present.isdisjoint((*names, key := sentence_key(public_wording(statement["text"], top)))):
            why = Withheld.PRESENT
        elif not ids:
            why = why or choice.stays_unasked(fact, statement, top)
            why = why or (None if is_in_force(fact, view.branch) else Withheld.OTHER_BRANCH)
            why = why or (Withheld.DECLINED if statement["id"] in declined else None)
            why = why or (Withheld.REMOVED if statement["id"] in gone else None)
        if why:
            plan.withheld.append((fact, why))
            continue
        present.add(key)
        entry = choice.entry_of(fact, statement, replaced.get(fact["id"], ()), top, backend.zone)
        entry = replace(entry, text=secrets.without(entry.text))  # Before it names the file.
        plan.additions.append((replace(entry, path=_path_for(entry)), choice.origin_of(statement)))
    return plan


def _named(view: View, any_id: str) -> FactRow:
    if (fact := find_fact(view, any_id)) is None:
        raise not_found(view, any_id)
    if not view.holds(fact):
        raise BadInput(f"The fact {any_id} does not hold now, so it cannot be shared.")
    return fact


def _candidates(view: View) -> list[FactRow]:
    found = candidate_facts(view, list(FactKind), KNOWN_ELSEWHERE, LEAST_CONFIDENCE, _MOST_OF_AN_ORIGIN)
    return sorted(found, key=lambda fact: fact["ordinal"])


def _spokesmen(view: View, facts: Sequence[FactRow]) -> dict[str, tuple[list[AssertionRow], AssertionRow | None]]:
    """By version. Of two approved wordings, one may have left the ledger."""
    approved = {entry["id"] for entry in ledger_entries(view)}
    found = provenance.statements(view, [fact["version_id"] for fact in facts], _MOST_STATEMENTS)
    return {
        version: (statements, choice.spokesman(sorted(statements, key=lambda each: each["id"] not in approved)))
        for version, statements in found.items()
    }


def _replaced(
    view: View, facts: Sequence[FactRow], top: str, declined: set[str], entries: Sequence[Entry]
) -> dict[str, list[tuple[str, str | None]]]:
    """By fact, the text and id of what it replaced, as far as that could have gone itself."""
    found = provenance.replaced(view, [fact["id"] for fact in facts], _MOST_REPLACED)
    # What a branch has replaced is linked only when that lands.
    retired = retired_on_branch(view) if view.branch else []
    for fact in (each for each in facts if each.get("unlanded_on")):
        found[fact["id"]] += [
            old for old in retired if any(each[:2] == (view.branch, fact["valid_from"]) for each in retirements(old))
        ]
    stated = _spokesmen(view, [old for olds in found.values() for old in olds])
    ids = {sentence_key(entry.statement): entry.id for entry in entries}

    def told(old: FactRow) -> tuple[str, str | None] | None:
        if (statement := stated[old["version_id"]][1]) is None:
            return (old["text"], ids.get(sentence_key(old["text"]))) if old.get("rule") == SHARED else None
        is_private = statement["id"] in declined or choice.never_goes(statement, top) or choice.is_personal(statement)
        is_a_guess = statement["trust"] == Trust.AGENT
        return None if is_private or is_a_guess else (public_wording(statement["text"], top), statement["id"])

    return {fact_id: list(dict.fromkeys(filter(None, map(told, olds)))) for fact_id, olds in found.items()}


def _path_for(entry: Entry) -> str:
    """A file of its own, under a name that nobody else gives to other content, merges with whatever others add."""
    words = "-".join(re.findall(r"[a-z0-9]+", entry.text.lower()))
    name = words if len(words) <= _NAME_CHARS else words[: _NAME_CHARS + 1].rpartition("-")[0]
    return f"{SHARED_FOLDER}/{name or 'entry'}-{digest(entry.id or '')[:8]}.md"
