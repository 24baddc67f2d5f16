"""Loading the sample history through the public API."""

import tomllib
from pathlib import Path
from typing import Any

from ....schema.drafts import FactDraft, ObservationDraft
from ....schema.kinds import FactKind, Role
from ....schema.times import SECOND, from_datetime
from ...client import Client, Receipt

PROJECT = "demo"
_TURN = 90 * SECOND


class Sample:
    def __init__(self, client: Client, project: str = PROJECT) -> None:
        self._client, self._project = client, project
        self._history = tomllib.loads(Path(__file__).with_name("history.toml").read_text(encoding="utf-8"))
        # The sample states its facts itself, so that the demo answers the same with or without spaCy's model.
        self.turns = {
            (session["name"], number): ObservationDraft(
                text,
                Role(role),
                key=f"{session['name']}/{number}",
                session=session["name"],
                at=from_datetime(session["at"]) + (number - 1) * _TURN,
                host="demo",
                extract=False,
            )
            for session in self._history["sessions"]
            for number, (role, text) in enumerate(session["turns"], start=1)
        }
        self._turn_ids: dict[tuple[str, int], str] = {}
        self.fact_ids: dict[str, str] = {}

    def load(self) -> Receipt:
        """Everything but the correction. Returns the last write's receipt."""
        receipt = self._client.observe(self._project, list(self.turns.values()), wait=True)
        self._turn_ids = dict(zip(self.turns, receipt.ids, strict=True))
        for fact in self._history["facts"]:
            receipt = self._remember(fact)
        return receipt

    def correct(self) -> Receipt:
        return self._remember(self._history["correction"])

    def _remember(self, written: dict[str, Any]) -> Receipt:
        fields = dict(written)
        turn = tuple(fields.pop("from"))
        said_at = self.turns[turn].at
        fields |= {"evidence": self._turn_ids[turn], "said_at": said_at, "session": turn[0], "host": "demo"}
        for name, convert in (("kind", FactKind), ("valid_from", from_datetime), ("supersedes", self.fact_ids.get)):
            if name in fields:
                fields[name] = convert(fields[name])
        receipt = self._client.remember(self._project, [FactDraft(**fields)])
        self.fact_ids[fields["key"]] = receipt.ids[0]
        return receipt
