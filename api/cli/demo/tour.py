"""The demo's questions. Each answer is the output of a real command."""

import os
import shlex
import shutil
import sys

import click

from ....graph.home import Home
from ...client import Client
from .sample import PROJECT, Sample


def give_tour(client: Client) -> None:
    def ask(question: str, *arguments: str) -> None:
        click.secho(f"\n{question}", bold=True)
        words = [*arguments, "-p", PROJECT]
        click.secho(f"$ everwhen {shlex.join(words)}", fg="cyan")
        click.get_current_context().find_root().command.main(words, "everwhen", standalone_mode=False)

    sample = Sample(client)
    before_correction = sample.load().recorded_at
    assert before_correction
    sessions = {turn.session for turn in sample.turns.values()}
    click.echo(f"Loaded {len(sample.turns)} turns of {len(sessions)} sessions, in which an agent built a ticket shop.")

    ask("1. Find what was said, months later.", "recall", "why was the seat test flaky?", "--limit", "1")
    ask("2. A decision was reversed. What holds now?", "facts", "--subject", "order queue")
    ask("3. Who said so, and what did it replace?", "why", sample.fact_ids["sqs"])
    ask("4. What held in February?", "facts", "--subject", "order queue", "--valid-at", "2025-02-01")

    sample.correct()
    click.echo("\nNow a correction arrives: the payment timeout has been 60 seconds since March, not 30.")
    in_april = ("facts", "--subject", "payments", "--valid-at", "2025-04-15")
    ask("5. What was the timeout in April?", *in_april)
    ask("6. And what did we believe about April, before the correction?", *in_april, "--known-at", before_correction)
    ask("7. Both clocks at once: when it was true, and when it was recorded.", "history", "payments")


def say_what_next(home: Home) -> None:
    # `make demo` runs us from an environment that is not on the path.
    on_path = shutil.which("everwhen")
    ours = os.path.abspath(sys.argv[0])
    program = "everwhen" if on_path and os.path.samefile(on_path, shutil.which(ours) or on_path) else shlex.quote(ours)
    in_demo = f"EVERWHEN_HOME={shlex.quote(home.path)} {program}"
    click.secho("\nWhere to go from here", bold=True)
    if sys.platform == "win32":
        click.echo(f"With EVERWHEN_HOME set to {home.path}, the first three work on the sample.")
        in_demo = program = "everwhen"
    for purpose, line in (
        ("Explore the sample", f"{in_demo} open"),
        ("GraphQL playground", f"{in_demo} open --playground"),
        ("Stop it afterwards", f"{in_demo} down"),
        ("Connect your agents", f"{program} install"),
    ):
        click.echo(f"  {purpose + ':':<21}{line}")
