import os

import click

from ....schema.errors import BadInput
from ...hosts.install.files import read_text, replace_text
from ...hosts.install.formats.base import Unreadable
from ...importing.own_section import BEGIN, END, MARKED
from ...project import root_of

_SECTION = f"""{BEGIN}
## Memory and tasks (everwhen)

- After starting or losing context, run `everwhen rehydrate`. Its approved facts are settled.
- Find work with `everwhen task ready`, and take it with `everwhen task claim ID --as NAME`.
- Record new work with `everwhen task add TITLE`, progress with `everwhen task update ID --note TEXT`,
  and the end with `everwhen task close ID --reason TEXT`.
- For work that takes several tries, `everwhen goal start TITLE` and record each step. Stop when it says so.
- Propose a lasting fact with `everwhen propose TEXT --reason WHY`. Only a person runs `everwhen review`.
- Before stopping, run `everwhen compact` and `everwhen checkpoint SUMMARY --next STEP`.
{END}"""


@click.command()
@click.option("--file", type=click.Path(dir_okay=False), help="Default: AGENTS.md at the top of the repository.")
@click.option("--remove", is_flag=True, help="Take the section out again.")
@click.option("--dry-run", is_flag=True, help="Only print the section.")
def command(file: str | None, remove: bool, dry_run: bool) -> None:
    """Add a short marked section to AGENTS.md that tells agents how to use tasks, goals and the ledger."""
    path = file or os.path.join(root_of(os.getcwd()), "AGENTS.md")
    try:
        before = read_text(path) or ""
    except Unreadable as error:
        raise BadInput(f"{path} was left alone: {error}.") from None
    mark = "\ufeff" if before.startswith("\ufeff") else ""
    after = mark + _revised(before.removeprefix(mark), remove, path)
    if after == before:
        click.echo(f"{path} {'has no such section' if remove else 'is up to date'}.")
    elif dry_run:
        click.echo(f"Would {'remove from' if remove else 'write to'} {path}:\n{_SECTION}")
    else:
        _write(path, after)
        click.echo(f"{'Removed the section from' if remove else 'Wrote the section to'} {path}.")


def _revised(text: str, remove: bool, path: str) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    section = _SECTION.replace("\n", newline)
    found = MARKED.search(text)
    if not text.count(BEGIN) == text.count(END) == bool(found):
        raise BadInput(f"The everwhen markers in {path} do not make one pair. Remove them by hand, and try again.")
    if found is None:
        gap = newline * (1 if text.endswith("\n") else 2) if text else ""
        return text if remove else text + gap + section + newline
    kept = found["gap"][: len(newline)] if remove else found["gap"] + section + found["end"]
    return text[: found.start()] + kept + text[found.end() :]


def _write(path: str, text: str) -> None:
    # A new file gets the usual mode, which the atomic write then keeps.
    with open(path, "a", encoding="utf-8"):
        pass
    replace_text(path, text or None)
