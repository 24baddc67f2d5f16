import os
from functools import partial
from typing import Any

import click

from ....extractors.tokens import count_tokens
from ....graph.context.journal import told_to
from ....graph.context.layout import entries_of
from ....graph.context.ready import read_brief
from ....graph.home import Home
from ....schema.times import format_instant
from ...hooks.inject import FILE_TOKENS, PROMPT_TOKENS
from ...hooks.news import news
from ...project import default_project
from ..common import as_of_options, json_option, note, plain, print_json, project_option, short_time

_FIELDS = "{ text tokens ids degraded reasons }"
_CONTEXT = f"""query($project: String!, $query: String, $file: String, $budget: Int!, $asOf: AsOf) {{
  context(project: $project, query: $query, file: $file, budgetTokens: $budget, asOf: $asOf) {_FIELDS} }}"""
_BRIEF = f"query($project: String!, $asOf: AsOf) {{ context: brief(project: $project, asOf: $asOf) {_FIELDS} }}"


@click.command()
@click.argument("query", nargs=-1)
@click.option("--file", metavar="PATH", help="What first touching this file brings, in place of a query.")
@click.option("--budget", type=click.IntRange(0, 2**31 - 1), help="The most tokens. Default: as many as a hook gives.")
@click.option("--explain", is_flag=True, help="Also say why just this was chosen.")
@click.option("--session", metavar="KEY", help="Show instead all that hooks told this session, or `last`.")
@project_option
@as_of_options
@json_option
def command(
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
    from ...client import Client

    if session is not None:
        if query or file:
            raise click.UsageError("--session shows what was told, so it takes no QUERY or --file.")
        _print_told(project, session, as_json)
        return
    if budget is None and not query and file is None:
        context = Client().execute(_BRIEF, project=project, asOf=as_of)["context"]
        if not any((as_of or {}).values()) and project == default_project(os.getcwd()):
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
    home = Home()
    added = partial(news, home, "context", os.getcwd())
    text = read_brief(home, project, news=added, fresh=entries_of(brief)) or brief
    return {"text": text, "tokens": count_tokens(text)}


def _print_told(project: str, session: str, as_json: bool) -> None:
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
