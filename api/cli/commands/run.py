import os
import shutil
import signal
import subprocess
from pathlib import Path

import click

from ....schema.errors import BadInput
from ...client import Client
from ...work_requests import BUDGET_TOKENS, REHYDRATE_TEXT, recent_commits
from ..common import plain, project_option

# How each takes a text at the start of an interactive session. Any other agent gets it as its last argument.
_OPTIONS = {"claude": ["--append-system-prompt"], "codex": [], "gemini": ["-i"], "opencode": ["--prompt"]}
_LEAD = "This is where work on the project stands. Read it, then wait for the user's request."
_POINTER = "Read {prompt_file} for where work on the project stands."


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("words", metavar="[COMMAND]...", nargs=-1)
@project_option
@click.option("--budget", type=click.IntRange(0, 20_000), default=BUDGET_TOKENS, show_default=True, help="In tokens.")
@click.option("--dry-run", is_flag=True, help="Show the command and the brief. Starts no agent.")
def command(words: tuple[str, ...], project: str, budget: int, dry_run: bool) -> None:
    """Start your agent, already briefed with `everwhen rehydrate`.

    The default is `run` under [agents], else the first of claude, codex, gemini and opencode that is installed.
    `{prompt}` or `{prompt_file}` in the command says where the brief goes.
    """
    from ....graph.settings import load
    from ....schema.settings.agents import Agents
    from ..work.launch import prepared

    client = Client()
    agent = _briefed(list(words or load(client.home, Agents).run or [_installed()]))
    found = client.execute(REHYDRATE_TEXT, project=project, budget=budget, commits=recent_commits(os.getcwd()))
    brief = f"{_LEAD}\n\n{found['rehydrate']['text']}"
    if dry_run:
        click.echo(plain(f"Would run: {' '.join(agent)}\n\n{brief}"))
        return
    with prepared(agent, brief, {}) as (arguments, environment):
        process = subprocess.Popen(arguments, env=environment)
        # Ctrl-C is the agent's to handle.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        raise SystemExit(process.wait())


def _installed() -> str:
    for name in filter(shutil.which, _OPTIONS):
        return name
    raise BadInput(f"None of {', '.join(_OPTIONS)} is installed. Name your agent: `everwhen run COMMAND`.")


def _briefed(words: list[str]) -> list[str]:
    from ..work.launch import PROMPT, PROMPT_FILE, is_batch_file

    if any(PROMPT in word or PROMPT_FILE in word for word in words):
        return words
    text = _POINTER if is_batch_file(shutil.which(words[0]) or "") else PROMPT
    return [*words, *_OPTIONS.get(Path(words[0]).stem.lower(), ()), text]
