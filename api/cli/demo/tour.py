"""The demo's questions. Each answer is the output of a real command."""

from collections.abc import Callable

import click

from ...client import Client
from .sample import PROJECT, Sample


def give_tour(client: Client, run: Callable[..., None]) -> None:
    def ask(question: str, *arguments: str) -> None:
        click.secho(f"\n{question}", bold=True)
        run(*arguments, "-p", PROJECT)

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
