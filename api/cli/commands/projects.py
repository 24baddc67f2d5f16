import click

from ...client import Client
from ...reviewer import client_for
from ..common import json_option, note, plain, print_json, print_table, short_time
from ..showing import PAGE_INFO, RECEIPT_FIELDS, print_receipt, take

_PROJECTS = f"""query($first: Int!, $after: String) {{
  projects(first: $first, after: $after) {{ nodes {{ name sessions observations facts lastAt }} {PAGE_INFO} }} }}"""
_RENAME = f"mutation($old: String!, $new: String!) {{ renameProject(project: $old, to: $new) {{ {RECEIPT_FIELDS} }} }}"
_MERGE = f"mutation($old: String!, $new: String!) {{ mergeProject(project: $old, into: $new) {{ {RECEIPT_FIELDS} }} }}"
_by_option = click.option("--by", metavar="NAME", help="The person who decided. Needed if it has approved facts.")


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """List the projects, or rename or merge one."""
    if context.invoked_subcommand:
        return
    projects = take(Client(), _PROJECTS, "projects", None)
    if as_json:
        print_json(projects)
    elif projects:
        rows = [(p["name"], p["sessions"], p["observations"], p["facts"], short_time(p["lastAt"])) for p in projects]
        print_table(("Project", "Sessions", "Observations", "Facts", "Last activity"), rows)
    else:
        note("There are no projects yet. Start with `everwhen import` or `everwhen remember`.")


@command.command()
@click.argument("old")
@click.argument("new")
@_by_option
@json_option
def rename(old: str, new: str, by: str | None, as_json: bool) -> None:
    """Give a project a new name. Its ids and history are kept."""
    receipt = client_for(by).execute(_RENAME, old=old, new=new)["renameProject"]
    print_receipt(receipt, as_json, plain(f"{old} is now {new}."))


@command.command()
@click.argument("source")
@click.argument("target")
@_by_option
@json_option
def merge(source: str, target: str, by: str | None, as_json: bool) -> None:
    """Move everything from SOURCE into TARGET, where it is recorded as of now."""
    receipt = client_for(by).execute(_MERGE, old=source, new=target)["mergeProject"]
    print_receipt(receipt, as_json, plain(f"{source} is now part of {target}."))
