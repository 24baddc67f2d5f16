"""Follow facts through time."""

import re
import shutil
from typing import Any

import click

from ....schema.limits import ROWS_PER_PAGE
from ...client import FACT_FIELDS, OBSERVATION_FIELDS, Client
from ..options import (
    KINDS,
    TIERS,
    TIME,
    as_of_options,
    choice_of,
    is_of_the_past,
    json_option,
    limit_option,
    project_option,
    upper,
)
from ..showing import (
    PAGE_INFO,
    RECEIPT_FIELDS,
    fact_sentence,
    interval,
    print_each,
    print_fact,
    print_facts,
    print_observations,
    print_receipt,
    take,
)
from ..terminal import dim, note, plain, print_json, short_time
from ..timeline import draw_timeline
from ..why import CODE_FIELDS, print_code, tell_story

_FACTS = f"""query($project: String!, $subject: String, $predicate: String, $object: String, $negated: Boolean,
  $kinds: [FactKind!], $tiers: [Tier!], $tags: [String!], $asOf: AsOf, $first: Int!, $after: String) {{
  facts(project: $project, subject: $subject, predicate: $predicate, object: $object, negated: $negated, kinds: $kinds,
    tiers: $tiers, tags: $tags, asOf: $asOf, first: $first, after: $after) {{
      nodes {{ {FACT_FIELDS} }} {PAGE_INFO} }} }}"""


@click.command()
@project_option
@click.option("--subject", help="Only facts with this subject.")
@click.option("--predicate", help="Only facts with this predicate.")
@click.option("--object", help="Only facts with this entity or value as their object.")
@click.option("--negated/--affirmed", default=None, help="Only negated, or only affirmed facts.")
@click.option("--kind", "kinds", type=KINDS, multiple=True, help="Only this kind.")
@click.option("--tier", "tiers", type=TIERS, multiple=True, help="Only this tier.")
@click.option("--tag", "tags", multiple=True, help="Only facts with this label.")
@as_of_options
@limit_option("facts", None)
@json_option
def facts_command(project: str, as_of: dict[str, Any], limit: int | None, as_json: bool, **wanted: Any) -> None:
    """List the facts that hold, now or at a point on both clocks."""
    wanted |= {name: upper(wanted[name]) for name in ("kinds", "tiers")}
    facts = take(Client(), _FACTS, "facts", limit, project=project, asOf=as_of, **wanted)
    print_each(as_json, facts, print_fact, f"No such facts in {project}. Add one with `everwhen remember`.")


_HISTORY = f"""query($project: String!, $id: ID, $subject: String, $predicate: String, $asOf: AsOf,
  $first: Int!, $after: String) {{
  history(project: $project, id: $id, subject: $subject, predicate: $predicate, asOf: $asOf, first: $first,
    after: $after) {{
    nodes {{ {FACT_FIELDS} }} {PAGE_INFO} }} }}"""


@click.command(short_help="Draw every version of a fact, or of a subject's facts.")
@click.argument("target", metavar="ID_OR_SUBJECT")
@click.argument("predicate", required=False)
@project_option
@as_of_options
@json_option
def history_command(target: str, predicate: str | None, project: str, as_of: dict[str, Any], as_json: bool) -> None:
    """Draw every version of a fact, of a subject's slot, or of all of a subject's facts."""
    is_id = target.startswith("fact_") and predicate is None
    named = {"id": target} if is_id else {"subject": target, "predicate": predicate}
    versions = take(Client(), _HISTORY, "history", None, project=project, asOf=as_of, **named)
    if as_json:
        print_json(versions)
    elif versions:
        click.echo("\n".join(draw_timeline(versions, shutil.get_terminal_size().columns)))
    else:
        note("Nothing was ever recorded for that. `everwhen facts` lists what holds.")


_CHANGES = f"""query($project: String!, $since: DateTime!, $until: DateTime, $asOf: AsOf, $first: Int!,
  $after: String) {{
  changes(project: $project, since: $since, until: $until, asOf: $asOf, first: $first, after: $after) {{
    nodes {{ kind at fact {{ {FACT_FIELDS} }} before {{ validFrom validTo }} after {{ validFrom validTo }} }}
      {PAGE_INFO} }} }}"""
_COLOURS = {"LEARNED": "green", "ENDED": "yellow", "CORRECTED": "cyan", "RETRACTED": "red"}


@click.command(short_help="List what was learned, ended, corrected or retracted.")
@project_option
@click.option("--since", type=TIME, default="7 days ago", show_default=True, help="A recorded time, or a git revision.")
@click.option("--until", type=TIME, help="Default: now.")
@as_of_options
@limit_option("changes", 200)
@json_option
def changes_command(as_of: dict[str, Any], limit: int, as_json: bool, **variables: Any) -> None:
    """List what was learned, ended, corrected or retracted, newest first."""
    changes = take(Client(), _CHANGES, "changes", limit, asOf=as_of, **variables)
    print_each(as_json, changes, _print_change, "No fact changed in that time.")


def _print_change(change: dict[str, Any]) -> None:
    sides = [", ".join(map(interval, change[side])) or "never" for side in ("before", "after")]
    valid = sides[1] if change["kind"] == "LEARNED" else f"was {sides[0]}; now {sides[1]}"
    kind = click.style(change["kind"].lower().ljust(9), fg=_COLOURS.get(change["kind"]))
    click.echo(f"{short_time(change['at'])} {kind} {fact_sentence(change['fact'])}")
    click.echo(dim(f"  {valid} · {change['fact']['id']}"))


_WHY = f"""query($project: String!, $id: ID!, $asOf: AsOf) {{ why(project: $project, id: $id, asOf: $asOf) {{
  {FACT_FIELDS} holds alternatives {CODE_FIELDS} evidence {{ {OBSERVATION_FIELDS} }}
  statements {{ id saidAt recordedAt role recordedBy machine host session source rule }}
  replaces {{ {FACT_FIELDS} }} replacedBy {{ {FACT_FIELDS} }} }} }}"""
_EVIDENCE_CHARS = 600
_ORIGIN = {
    "recordedBy": "recorded by",
    "machine": "on",
    "host": "through",
    "session": "in session",
    "source": "from",
    "rule": "by rule",
}


@click.command(short_help="Show why some code is as it is, or where a fact came from.")
@click.argument("target")
@click.option("--undone", is_flag=True, help="For code: only what was tried and then reverted or replaced.")
@limit_option("chapters", 8, click.IntRange(1, ROWS_PER_PAGE))
@project_option
@as_of_options
@json_option
def why_command(target: str, undone: bool, limit: int, project: str, as_of: dict[str, Any], as_json: bool) -> None:
    """Show why some code is as it is, or where a fact came from.

    TARGET is PATH, PATH:LINE, PATH:SYMBOL or SYMBOL, for the conversations, commits and decisions that shaped it,
    oldest first. Or it is a fact's id, for who stated it, its evidence, its code, and what it replaced.
    """
    if not re.fullmatch(r"fact_[0-9a-z]+", target):
        tell_story(target, as_json, project=project, undone=undone, asOf=as_of, first=limit)
        return
    fact = Client().execute(_WHY, project=project, id=target, asOf=as_of)["why"]
    if as_json:
        print_json(fact)
        return
    print_fact(fact)
    if not fact["holds"]:
        click.echo("It does not hold at that time.")
    if fact["alternatives"]:
        click.echo(plain(f"Rejected: {', '.join(fact['alternatives'])}"))
    click.echo("Stated:")
    for statement in fact["statements"]:
        where = " ".join(f"{phrase} {statement[field]}" for field, phrase in _ORIGIN.items() if statement[field])
        click.echo(plain(f"  {short_time(statement['saidAt'])}, {statement['role'].lower()}, {where}"))
    print_observations("Evidence:", fact["evidence"], _EVIDENCE_CHARS)
    print_code(fact["code"])
    print_facts("Replaces:", fact["replaces"])
    print_facts("Replaced by:", fact["replacedBy"])


_CONFLICTS = f"""query($project: String!, $asOf: AsOf, $first: Int!) {{
  conflicts(project: $project, asOf: $asOf, first: $first) {{
    id cause earlier {{ {FACT_FIELDS} trust }} later {{ {FACT_FIELDS} trust }} }} }}"""
_RESOLVE = f"""mutation($project: String!, $id: ID!, $keep: Keep!) {{
  resolveConflict(project: $project, id: $id, keep: $keep) {{ {RECEIPT_FIELDS} }} }}"""
_CAUSES = {
    "RIVALS": "nothing said that one replaces the other",
    "SCOPE": "it was dropped in one place, and may be in use in others",
    "TRUST": "the later one lacks the authority to replace the earlier",
}
_OUTCOMES = {
    "earlier": "Retracted the later fact.",
    "later": "Ended the earlier fact where the later one starts.",
    "both": "Kept both.",
}


@click.command(short_help="List or resolve the facts that may contradict each other.")
@click.argument("conflict_id", metavar="[ID]", required=False)
@click.option("--keep", type=choice_of("earlier later both"), help="Resolve the conflict ID: which fact is right.")
@limit_option("conflicts", 100, click.IntRange(1, ROWS_PER_PAGE))
@project_option
@as_of_options
@json_option
def conflicts_command(
    conflict_id: str | None, keep: str | None, limit: int, project: str, as_of: dict[str, Any], as_json: bool
) -> None:
    """List the facts that may contradict each other, or resolve one such conflict."""
    if (conflict_id is None) != (keep is None):
        raise click.UsageError("To resolve a conflict, give both its ID and --keep.")
    if keep:
        if is_of_the_past(as_of):
            raise click.UsageError("A conflict is resolved now. Leave out --valid-at and --known-at.")
        receipt = Client().execute(_RESOLVE, project=project, id=conflict_id, keep=keep.upper())["resolveConflict"]
        print_receipt(receipt, as_json, _OUTCOMES[keep])
        return
    found = Client().execute(_CONFLICTS, project=project, asOf=as_of, first=limit)["conflicts"]
    if as_json:
        print_json(found)
        return
    for conflict in found:
        click.echo(f"{conflict['id']}: {_CAUSES[conflict['cause']]}")
        for side in ("earlier", "later"):
            click.echo(f"  {side} ({conflict[side]['trust'].lower()})")
            print_fact(conflict[side], "    ")
    note("Resolve one with `everwhen conflicts ID --keep earlier|later|both`." if found else "No conflicts.")


_STALE = """query($project: String!, $asOf: AsOf, $first: Int!) {
  movedOn(project: $project, asOf: $asOf, first: $first) {
    id kind text movedOn { cause name commit at note removal { id text validFrom } } } }"""


@click.command()
@limit_option("facts", 100, click.IntRange(1, ROWS_PER_PAGE))
@project_option
@as_of_options
@json_option
def stale_command(limit: int, project: str, as_of: dict[str, Any], as_json: bool) -> None:
    """List the facts whose code has moved on.

    That code is gone, renamed, reverted or rewritten, or its dependency was dropped, by the stored git history.
    """
    facts = Client().execute(_STALE, project=project, asOf=as_of, first=limit)["movedOn"]
    found = [
        {"fact": each, "file": each["movedOn"]["name"], "removal": each["movedOn"].pop("removal")} for each in facts
    ]
    print_each(as_json, found, _print_stale, "By the stored git history, no fact's code has moved on.")


def _print_stale(stale: dict[str, Any]) -> None:
    click.echo(f"{plain(stale['fact']['text'])}  {dim(stale['fact']['id'])}")
    moved_on = stale["fact"]["movedOn"]
    click.echo(dim(plain(f"  {moved_on['at'][:10]}  {moved_on['note']}")))
