"""Let the memory travel with the repository."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from ....schema.errors import BadInput
from ....schema.files import SHARED_FOLDER
from ...client import Client
from ...repository import find_repository
from ...reviewer import require_person
from ..options import json_option, project_option
from ..showing import Record
from ..terminal import indented, note, plain, print_json

_PLAN = """query($project: String!, $folder: String!, $ids: [ID!]) {
  sharePlan(project: $project, folder: $folder, ids: $ids) { folder problems
    additions { id path text markdown origin } removals { path text firstLine lastLine }
    withheld { because explanation fact { id text } } } }"""


@click.command(short_help="Write lasting decisions into the repository.")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@project_option
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@click.option("--dry-run", is_flag=True, help="Only show what would go, and each fact that would not.")
@json_option
def share_command(ids: tuple[str, ...], project: str, yes: bool, dry_run: bool, as_json: bool) -> None:
    """Write the project's lasting decisions, rules and lessons into .everwhen/ in the repository, for you to commit.

    It shows every line and asks first. It also removes the entries that no longer hold in your memory. With IDs it
    adds only those facts. An agent can run it only with --dry-run.
    """
    if not dry_run:
        require_person("The decision to share")
    if find_repository(os.getcwd()) is None:
        raise BadInput("This folder is in no git repository. Run it in the project's working tree.")
    client = Client()
    client.wait_until_applied()
    plan = client.execute(_PLAN, project=project, folder=os.getcwd(), ids=list(ids))["sharePlan"]
    for problem in plan["problems"]:
        note(plain(f"Warning: {problem}"))
    changes = [*plan["removals"], *plan["additions"]]
    if not as_json or not (yes or dry_run):
        for change in changes:
            _show(change, as_json)
        _show_withheld(plan["withheld"], each=dry_run or bool(ids), err=as_json)
    chosen = [] if dry_run else changes if yes or not changes else _ask(changes, client, as_json)
    if chosen:
        _write(Path(plan["folder"]), project, chosen, client)
    if as_json:
        print_json(plan | {"written": sorted({change["path"] for change in chosen})})
    elif chosen:
        click.echo(f"Changes in {SHARED_FOLDER}/: {len(chosen)}. Edit them as you like, and commit them.")
    else:
        click.echo("Nothing was written." if changes else "There is nothing new to share.")


def _show(change: Record, err: bool) -> None:
    if "markdown" in change:
        click.secho(plain(f"{change['path']} ({change['origin']})"), bold=True, err=err)
        click.secho("\n".join(f"  + {line}" for line in plain(change["markdown"]).splitlines()), fg="green", err=err)
    else:
        click.secho(plain(f"{change['path']} (no longer holds)"), bold=True, err=err)
        click.secho(indented(plain(change["text"]), "  - "), fg="red", err=err)


def _show_withheld(withheld: Sequence[Record], each: bool, err: bool) -> None:
    for why, count in Counter(one["explanation"] for one in withheld).items():
        click.echo(f"Left out, because {why}: {count}", err=err)
        for fact in (one["fact"] for one in withheld if each and one["explanation"] == why):
            click.echo(indented(plain(f"{fact['text']} [{fact['id']}]"), "  "), err=err)


def _ask(changes: list[Record], client: Client, err: bool) -> list[Record]:
    from ....graph.share.declined import note_choices

    question = "Whoever can read the repository will read these lines. Write [a]ll, [p]ick, or [n]one"
    answer = click.prompt(question, "n", type=click.Choice(list("apn")), show_choices=False, err=err)
    if answer != "p":
        return changes if answer == "a" else []
    chosen = []
    for change in changes:
        _show(change, err)
        if click.confirm("Share it" if "markdown" in change else "Remove it", err=err):
            chosen.append(change)
    note_choices(client.home, (), (each["id"] for each in changes if "id" in each and each not in chosen))
    return chosen


def _write(top: Path, project: str, changes: Sequence[Record], client: Client) -> None:
    from ....extractors.sources.git.worktree import ignored
    from ....extractors.sources.shared.editing import add_file, remove_lines
    from ....graph.folders import note_folder
    from ....graph.share.declined import note_choices

    additions, removals = ([each for each in changes if key in each] for key in ("markdown", "firstLine"))
    for path in {each["path"] for each in removals}:
        remove_lines(top / path, [(each["firstLine"], each["lastLine"]) for each in removals if each["path"] == path])
    for each in additions:
        add_file(top, each["path"], each["markdown"])
    note_choices(client.home, (each["id"] for each in additions), ())
    note_folder(client.home, project, str(top))
    if ignored(top, [each["path"] for each in additions]):
        note(f"Warning: git ignores {SHARED_FOLDER}/. Add the line `!{SHARED_FOLDER}/` to .gitignore.")
