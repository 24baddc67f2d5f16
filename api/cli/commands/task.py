import click

from ..work.task_reads import blocked, list_, ready, show, tree
from ..work.task_writes import add, block, claim, close, unblock, update


@click.group(commands=[add, list_, show, update, close, block, unblock, ready, blocked, claim, tree])
def command() -> None:
    """Keep track of work: what is ready, who has it, and what it waits for.

    An ID is a task's id, the first four or more digits of it, or its key.
    """
