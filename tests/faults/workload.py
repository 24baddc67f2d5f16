"""Seeded writers whose final facts do not depend on the order in which they interleave."""

import random
import time
from contextlib import suppress
from dataclasses import dataclass, field

from everwhen.api.client import Client
from everwhen.schema.drafts import FactDraft, ObservationDraft
from everwhen.schema.errors import Conflict, DaemonUnavailable, OutboxFull
from everwhen.schema.times import DAY, format_instant

START = 1_700_000_000_000_000
DAYS = 400
_STEPS = 14
_KINDS = ["observe"] * 3 + ["unkeyed", "say", "end", "retract", "supersede", "forget"] + ["set"] * 3
_RETRY_SECONDS = 600
_TOOLS = ("npm", "pnpm", "yarn")


@dataclass
class Writer:
    """The same seed makes the same writes. What is safe to repeat is repeated until it is acknowledged."""

    client: Client
    project: str
    name: str
    seed: str
    pause_seconds: float = 0
    acknowledged: int = 0
    # How often each text must be in the graph, and those that were sent without a key and never acknowledged.
    expected: dict[str, int] = field(default_factory=dict)
    in_doubt: set[str] = field(default_factory=set)
    assertions: list[str] = field(default_factory=list)
    degraded_answers: int = 0
    refusals: int = 0

    def run(self) -> None:
        self._random = random.Random(self.seed)
        for step in range(_STEPS):
            self._key, self._wait = f"{self.name}-{step}", self._random.random() < 0.3
            self._at = START + self._random.randrange(DAYS * DAY)
            getattr(self, "_" + self._random.choice(_KINDS))()
            self.acknowledged += 1
            if self.pause_seconds:
                self.degraded_answers += self._until_done(lambda: self.client.recall(self.project, "note")).degraded
                time.sleep(self.pause_seconds)

    def _observe(self, text: str | None = None) -> str:
        draft = ObservationDraft(text or f"note {self._key}", key=self._key, session=self.name, at=self._at)
        self.expected[draft.text] = 1
        return self._until_done(lambda: self.client.observe(self.project, [draft], self._wait)).ids[0]

    def _unkeyed(self) -> None:
        text = f"note {self._key}"
        try:
            self.client.observe(self.project, [ObservationDraft(text, at=self._at)], self._wait)
            self.expected[text] = 1
        except OutboxFull:
            self.expected[text] = 0
        except DaemonUnavailable:
            self.in_doubt.add(text)

    def _say(self) -> None:
        self._observe(f"We use {self._random.choice(_TOOLS)} as our package manager.\n\n({self._key})")

    def _set(self, value: str | None = None, **more) -> str:
        """All the writers of both machines fight over the same three slots."""
        fields = {"key": self._key, "valid_from": self._at, "said_at": self._at} | more
        subject, value = f"service-{self._random.randrange(3)}", value or str(self._random.randrange(4))
        draft = FactDraft(subject=subject, predicate="port", value=value, exclusive=True, **fields)
        self.assertions += self._until_done(lambda: self.client.remember(self.project, [draft], self._wait)).ids
        return self.assertions[-1]

    def _end(self) -> None:
        with suppress(Conflict):  # Another writer has replaced it by then.
            self._mutate(f'endFact(project: $p, id: $id, at: "{format_instant(self._at + 9 * DAY)}"', self._set())

    def _retract(self) -> None:
        self._mutate("retractFact(project: $p, id: $id", self._set(f"wrong {self._key}"))

    def _supersede(self) -> None:
        old = self._set(f"old {self._key}")
        self._set(f"new {self._key}", key=f"{self._key}-new", valid_from=self._at + DAY, supersedes=old)

    def _forget(self) -> None:
        self._mutate("forget(project: $p, ids: [$id]", self._observe())
        self.expected[f"note {self._key}"] = 0

    def _mutate(self, call: str, record_id: str) -> None:
        mutation = f"mutation($p: String!, $id: ID!, $wait: Boolean!) {{ {call}, wait: $wait) {{ state }} }}"
        self._until_done(lambda: self.client.execute(mutation, p=self.project, id=record_id, wait=self._wait))

    def _until_done(self, request):
        deadline = time.monotonic() + _RETRY_SECONDS
        while True:
            try:
                return request()
            except (DaemonUnavailable, OutboxFull) as error:
                self.refusals += isinstance(error, OutboxFull)
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.2)
