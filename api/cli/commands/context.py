"""Brief an agent."""

import os
from functools import partial
from pathlib import Path
from typing import Any

import click

from ....graph.home import Home
from ....schema.times import format_instant
from ...branch import current_branch
from ...client import Client
from ...project import default_project
from ...work_requests import BUDGET_TOKENS, CHECKPOINT, REHYDRATE_PARTS, REHYDRATE_TEXT, recent_commits
from ..options import argument_or_stdin, as_of_options, is_of_the_past, json_option, project_option
from ..showing import Record, print_receipt
from ..terminal import note, plain, print_json, short_time

_CONTEXT_FIELDS = "{ text tokens ids degraded reasons }"
_CONTEXT = f"""query($project: String!, $query: String, $file: String, $budget: Int!, $asOf: AsOf) {{
  context(project: $project, query: $query, file: $file, budgetTokens: $budget, asOf: $asOf) {_CONTEXT_FIELDS} }}"""
_BRIEF = f"query($project: String!, $asOf: AsOf) {{ context: brief(project: $project, asOf: $asOf) {_CONTEXT_FIELDS} }}"


@click.command(short_help="Print what a new agent session would be told.")
@click.argument("query", nargs=-1)
@click.option("--file", metavar="PATH", help="What first touching this file brings, in place of a query.")
@click.option("--budget", type=click.IntRange(0, 2**31 - 1), help="The most tokens. Default: as many as a hook gives.")
@click.option("--explain", is_flag=True, help="Also say why just this was chosen.")
@click.option("--session", metavar="KEY", help="Show instead all that hooks told this session, or `last`.")
@project_option
@as_of_options
@json_option
def context_command(
    query: tuple[str, ...],
    file: str | None,
    budget: int | None,
    explain: bool,
    session: str | None,
    project: str,
    as_of: dict[str, Any],
    as_json: bool,
) -> None:
    """Print what a new agent session would be told: for the prompt QUERY or, without one, at its start."""
    from ...hooks.inject import FILE_TOKENS, PROMPT_TOKENS

    if session is not None:
        if query or file:
            raise click.UsageError("--session shows what was told, so it takes no QUERY or --file.")
        _print_told(project, session, as_json)
        return
    if budget is None and not query and file is None:
        context = Client().execute(_BRIEF, project=project, asOf=as_of)["context"]
        if not is_of_the_past(as_of) and project == default_project(os.getcwd()):
            context |= _with_news(project, context["text"])
    else:
        budget = budget if budget is not None else PROMPT_TOKENS if query else FILE_TOKENS
        asked = {"query": " ".join(query) if query else None, "file": file, "budget": budget}
        context = Client().execute(_CONTEXT, project=project, asOf=as_of, **asked)["context"]
    reasons = context.pop("reasons")
    if as_json:
        print_json(context | {"reasons": reasons} if explain else context)
    elif context["text"]:
        click.echo(plain(context["text"]))
    else:
        is_small = budget is not None and budget < 200
        note(f"Nothing relevant fits in {budget:,} tokens." if is_small else f"Nothing relevant in {project}.")
    if explain and not as_json:
        click.echo(plain("\n".join(["", *reasons])))
    if context["degraded"]:
        note("The graph cannot be reached, so this may be incomplete.")


def _with_news(project: str, brief: str) -> dict[str, Any]:
    """As a hook in this folder would give it."""
    from ....extractors.tokens import count_tokens
    from ....graph.context.layout import entries_of
    from ....graph.context.ready import read_brief
    from ...hooks.news import news

    home = Home()
    added = partial(news, home, "context", os.getcwd())
    text = read_brief(home, project, news=added, fresh=entries_of(brief)) or brief
    return {"text": text, "tokens": count_tokens(text)}


def _print_told(project: str, session: str, as_json: bool) -> None:
    from ....graph.context.journal import told_to

    found = told_to(Home(), project, None if session == "last" else session)
    entries = [entry | {"at": format_instant(entry["at"])} for entry in found]
    if as_json:
        print_json(entries)
        return
    for entry in entries:
        about = " ".join(filter(None, (entry["cause"], entry["file"])))
        click.echo(plain(f"{short_time(entry['at'])}, session {entry['session']}, {about}: {entry['tokens']:,} tokens"))
        click.echo(plain(entry["text"] or "The text was erased when something in the project was forgotten.") + "\n")
    if not entries:
        note("Hooks on this machine have told that session nothing. `everwhen sessions` lists the keys.")


@click.command(short_help="Pick up where the last session stopped.")
@project_option
@click.option("--budget", type=click.IntRange(0, 10**9), default=BUDGET_TOKENS, show_default=True, help="In tokens.")
@as_of_options
@json_option
def rehydrate_command(project: str, budget: int, as_of: Record, as_json: bool) -> None:
    """Pick up where the last session stopped: what is settled, what was tried, and what to do next."""
    commits = [] if is_of_the_past(as_of) else recent_commits(os.getcwd())
    query = REHYDRATE_PARTS if as_json else REHYDRATE_TEXT
    found = Client().execute(query, project=project, budget=budget, commits=commits, asOf=as_of)["rehydrate"]
    if as_json:
        print_json(found)
    elif found["text"]:
        click.echo(plain(found["text"]))
    else:
        note(f"Nothing fits in {budget:,} tokens. Raise --budget.")


@click.command()
@click.argument("summary", required=False)
@project_option
@click.option("--next", help="What to do next.")
@click.option("--question", "questions", multiple=True, help="Something that is still open.")
@click.option("--file", "files", metavar="PATH", multiple=True, help="A file that is being changed.")
@json_option
def checkpoint_command(summary: str | None, project: str, as_json: bool, **checkpoint: Any) -> None:
    """Record what was done and tried, for whoever takes the work up. Hooks write their own too."""
    checkpoint |= {"summary": argument_or_stdin(summary, "summary"), "branch": current_branch(os.getcwd())}
    receipt = Client().execute(CHECKPOINT, project=project, checkpoint=checkpoint)["checkpoint"]
    print_receipt(receipt, as_json, f"Recorded as {receipt['ids'][0]}. `everwhen rehydrate` shows it.")


_EXAMPLES = 5


@click.command()
@project_option
@json_option
def compact_command(project: str, as_json: bool) -> None:
    """Check what would be lost if the agent's context went now. Exits with 1 if anything would."""
    from ..work.risks import risks_in

    risks = risks_in(Client(), project, Path.cwd())
    if as_json:
        print_json({"safe": not risks, "risks": risks})
    else:
        for risk in risks:
            more = f", and {len(risk['items']) - _EXAMPLES:,} more" * (len(risk["items"]) > _EXAMPLES)
            listed = f": {'; '.join(risk['items'][:_EXAMPLES])}{more}" if risk["items"] else ""
            click.echo(plain(f"{risk['message']}{listed}\n  {risk['advice']}"))
        click.echo("Not yet safe to compact." if risks else "Nothing would be lost.")
    raise SystemExit(bool(risks))


_PREFETCH = """query($project: String!, $entity: String, $files: [String!], $budget: Int!, $asOf: AsOf) {
  prefetch(project: $project, entity: $entity, files: $files, budgetTokens: $budget, asOf: $asOf) {
    text tokens ids } }"""


@click.command(short_help="Gather what bears on some files, or on an entity.")
@click.argument("files", nargs=-1)
@project_option
@click.option("--entity", metavar="NAME", help="A service, tool, symbol or other entity.")
@click.option("--budget", type=click.IntRange(0, 1_000_000), default=2_000, show_default=True, help="The most tokens.")
@as_of_options
@json_option
def prefetch_command(
    files: tuple[str, ...], project: str, entity: str | None, budget: int, as_of: dict[str, Any], as_json: bool
) -> None:
    """Gather what bears on some files, by their paths in the repository, or on an entity."""
    if not files and entity is None:
        raise click.UsageError("Name some files, or give --entity.")
    variables = {"project": project, "entity": entity, "files": files, "budget": budget, "asOf": as_of}
    found = Client().execute(_PREFETCH, **variables)["prefetch"]
    if as_json:
        print_json(found)
    elif found["text"]:
        click.echo(plain(found["text"]))
    else:
        note("Nothing is known about that, or nothing fits the budget.")
