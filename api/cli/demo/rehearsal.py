"""A day's typical requests in a few seconds, for Java to record which of Neo4j's code they need."""

from ....graph.home import Home
from ....graph.store.address import Neo4jAddress
from ....schema.drafts import ObservationDraft
from ...client import Client
from ..waiting import wait_until_ready
from .sample import PROJECT, Sample
from .scratch import scratch_home


def rehearse(owner: Home, server: Neo4jAddress, folder: str) -> None:
    with scratch_home(owner, folder, server) as home:
        wait_until_ready(home, managed=True)
        client = Client(home)
        sample = Sample(client)
        before = sample.load().recorded_at
        sample.correct()
        client.observe(PROJECT, [ObservationDraft("We decided to use Postgres for src/seats/store.py.")], wait=True)
        for known_at in (None, before):
            client.recall(PROJECT, "why did the order queue leave Redis?", known_at=known_at)
            client.facts(PROJECT, subject="payments", known_at=known_at)
        client.execute(
            """query($project: String!) {
                context(project: $project) { text }
                entity(project: $project, name: "Redis") { facts { nodes { evidence { text } } } }
                paths(project: $project, from: "checkout", to: "SQS") { entities { name } } }""",
            project=PROJECT,
        )
