"""Why some code is as it is, told as a short story with its sources."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from ...extractors.loops.signatures import error_lines
from ...extractors.sources.definitions import defined_by
from ...extractors.sources.git.command import git
from ...extractors.sources.git.hunks import commits_of_lines, line_at_head
from ...schema.errors import BadInput
from ..client import FACT_FIELDS, Client
from ..project import root_of
from ..repository import find_repository
from .showing import Record, print_each, print_fact
from .terminal import dim, indented, plain, short_time

_STORY = f"""query($project: String!, $path: String, $symbol: String, $commits: [String!], $undone: Boolean!,
  $asOf: AsOf, $first: Int!) {{
  story(project: $project, path: $path, symbol: $symbol, commits: $commits, undone: $undone, asOf: $asOf,
    first: $first) {{
    at why exchange {{ id kind commit ledTo {{ commit }} unlanded {{ note }} }} quotes {{ role text observationId }}
    facts {{ {FACT_FIELDS} holds replacedBy {{ id text }} }} revertedBy {{ id commit observations {{ text }} }} }} }}"""
CODE_FIELDS = "code { files { path symbols why } commits { id commit } errors { id command text } }"
_TARGET = re.compile(r"(?P<path>(?:[A-Za-z]:[\\/])?[^:]+)(?::+(?:(?P<line>\d+)(?::\d+)?|(?P<symbol>\D.*))?)?")
_SPEAKERS = {"USER": "user: ", "ASSISTANT": "agent: "}


def from_root(path: str) -> str:
    """A path that exists here is taken from the current folder. Any other is taken as it was typed."""
    root, whole = root_of(os.getcwd()), os.path.abspath(path)
    is_inside = os.path.exists(path) and os.path.join(whole, "").startswith(os.path.join(root, ""))
    return os.path.relpath(whole, root).replace(os.sep, "/") if is_inside else path


def tell_story(target: str, as_json: bool, **variables: Any) -> None:
    chapters = Client().execute(_STORY, **_subject(target), **variables)["story"]
    nothing = (
        "was reverted or replaced" if variables["undone"] else "is on record. `everwhen import .` reads the history"
    )
    print_each(as_json, chapters, _print_chapter, f"Nothing about {target} {nothing}.")


def print_code(code: Record | None) -> None:
    for file in code["files"] if code else ():
        symbols = f" ({', '.join(file['symbols'])})" if file["symbols"] else ""
        click.echo(f"Code: {plain(file['path'] + symbols)}  {dim(plain(file['why']))}")
    for commit in code["commits"] if code else ():
        click.echo(f"Commit: {commit['commit'][:7]}  {dim(commit['id'])}")
    for error in code["errors"] if code else ():
        click.echo(f"Prompted by: {plain(error_lines(error['text'])[0])}  {dim(error['id'])}")


def _subject(target: str) -> dict[str, Any]:
    if not (parts := _TARGET.fullmatch(target.strip())):
        raise BadInput(f"{target!r} is none of a fact's id, PATH, PATH:LINE, PATH:SYMBOL and SYMBOL.")
    given, line, symbol = parts["path"], parts["line"], parts["symbol"]
    if not (line or symbol or os.path.exists(given) or re.search(r"[/\\.]", given)):
        return {"symbol": given}
    path, top = from_root(given), Path(root_of(os.getcwd()))
    if line:
        if not (find_repository(str(top)) and (top / path).is_file()):
            raise BadInput(f"A line is looked up with git, and {given} is no file of a repository here. Name a symbol.")
        number = line_at_head(top, path, int(line))
        return {"path": path, "commits": commits_of_lines(top, path, f"{number},{number}") or ["0" * 40]}
    commits = None
    # Git also knows of commits that were stored without their symbols, and follows a function through renames.
    with suppress(BadInput):
        if symbol and (opening := _opening(top, path, symbol)):
            commits = commits_of_lines(top, path, f":^{re.sub(r'[][.*^$:]', '.', opening)}")
    return {"path": path, "symbol": symbol, "commits": commits}


def _opening(top: Path, path: str, symbol: str) -> str | None:
    """The line of HEAD that defines it."""
    name = re.split(r"\W+", symbol.removesuffix("()"))[-1]
    lines = git(top, "show", f"HEAD:{path}").decode("utf-8", "replace").splitlines()
    return next((line for line in lines if name in line and defined_by(line, path) == name), None)


def _print_chapter(chapter: Record) -> None:
    exchange, revert = chapter["exchange"] or {}, chapter["revertedBy"]
    kind = f"commit {exchange['commit'][:7]}" if exchange.get("commit") else exchange.get("kind", "fact")
    made = ", ".join(each["commit"][:7] for each in exchange.get("ledTo", ())[:3])
    heading = f"{short_time(chapter['at'])[:10]}  {kind.replace('_', ' ').lower()}"
    branch = (exchange.get("unlanded") or {}).get("note")
    source = " · ".join(filter(None, (branch, made and f"led to {made}", exchange.get("id"))))
    click.echo(f"{click.style(heading, bold=True)}  {plain(chapter['why'])} {dim(source)}".rstrip())
    for quote in chapter["quotes"]:
        click.echo(indented(plain(_SPEAKERS.get(quote["role"], "") + quote["text"]), "  "))
    for fact in chapter["facts"]:
        print_fact(fact, "  ")
        for successor in fact["replacedBy"]:
            click.echo(indented(plain(f"Replaced by: {successor['text']}"), "    "))
    if revert:
        body = revert["observations"][0]["text"].rpartition("\n\nCommit ")[0].partition("\n")[2]
        reason = " ".join(re.sub(r"This reverts commit \w+\.?", "", body).split())[:300]
        click.echo(click.style(plain(f"  Reverted by commit {revert['commit'][:7]}. {reason}".rstrip()), fg="yellow"))
    click.echo()
