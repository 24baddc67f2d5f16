import contextlib
import gzip
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO, cast

import click

from ....graph.transfer.files import replacing
from ....schema.errors import DaemonUnavailable, error_for
from ...client import Client
from ..common import json_option, note, print_json
from ..showing import choice_of, file_size


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@click.option("--project", "-p", "projects", metavar="NAME", multiple=True, help="Only this project. Default: all.")
@click.option(
    "--format", "form", type=choice_of("jsonl markdown"), help="Default: markdown for a .md file, else jsonl."
)
@json_option
def command(file: Path, projects: tuple[str, ...], form: str | None, as_json: bool) -> None:
    """Write memory to FILE, with its ids, both clocks and all history. `everwhen import` reads it back.

    A name that ends in .gz is compressed, and - is standard output. Markdown is for reading only.
    """
    form = form or ("markdown" if file.suffix.lower() == ".md" else "jsonl")
    client = Client()
    client.wait_until_applied()
    with _opened(file) as output:
        size = sum(map(output.write, _download(client, {"project": list(projects), "format": form})))
    if str(file) != "-":
        size = file.stat().st_size or size  # A compressed file is smaller, and a pipe has no size.
        print_json({"file": str(file), "bytes": size}) if as_json else note(f"Wrote {file} ({file_size(size)}).")


def _download(client: Client, parameters: dict[str, str | list[str]]) -> Iterator[bytes]:
    import httpx

    from ...control.lifecycle import ensure_running

    url, headers = f"{ensure_running(client.home)}/export", {"Authorization": f"Bearer {client.home.token()}"}
    try:
        with httpx.stream("GET", url, params=parameters, headers=headers, timeout=None, trust_env=False) as response:
            if response.is_error:
                response.read()
                error = response.json()["errors"][0]
                raise error_for(error["extensions"]["code"], error["message"])
            yield from response.iter_bytes()
    except httpx.HTTPError as error:
        raise DaemonUnavailable(f"The export broke off ({error}). Try again, or read `everwhen logs`.") from error


@contextlib.contextmanager
def _opened(file: Path) -> Iterator[IO[bytes]]:
    """An earlier export of that name is replaced only by a whole one."""
    if str(file) == "-":
        yield sys.stdout.buffer
        return
    with replacing(file) as draft, (gzip.open if file.suffix == ".gz" else open)(draft, "wb") as output:
        yield cast(IO[bytes], output)
