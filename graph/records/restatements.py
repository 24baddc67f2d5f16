"""An agent's sentence for what the user settled in a turn. It counts as that turn, in place of what was guessed."""

from collections.abc import Sequence
from dataclasses import replace

from ...extractors.exchanges.words import reads_as_english
from ...extractors.facts.borrowing import lenders, share_in
from ...extractors.facts.judge.verdicts import overturns
from ...extractors.facts.prose import sentences_of
from ...schema.drafts import FactDraft, FoundFact
from ...schema.errors import BadInput
from ...schema.ids import derived_id
from ...schema.kinds import FactKind, Role, Trust
from ...schema.model_findings import RESTATED
from ...schema.rows import ObservationRow
from ..store.database import Row
from .facts.endings import retract_assertions
from .facts.statements import Statement, sentence_of
from .findings import statement_from
from .write import MissingTarget, Write

# Besides the nearest guess, those go of whose words the sentence has this much. The turn's other facts stay.
_COVERED = 0.6
_CONTRADICTS = 0.5
_TRIPLE = ("subject", "predicate", "object", "value", "negated", "exclusive")

_TURN = f"""
MATCH (turn:Observation {{id: $id}}) WHERE turn.project = $project
RETURN properties(turn) AS turn, COLLECT {{
  MATCH path = (before)-[:NEXT_TURN*1..3]->(turn) RETURN before {{.id, .text}} ORDER BY length(path)
}} AS before, COLLECT {{
  MATCH (a:Assertion)-[:SAID_IN|DRAWS_ON]->(turn) MATCH (a)-[:SAID_IN]->(o)
  WHERE a.span IS NOT NULL AND a.said_at = turn.at AND a.retracted_at IS NULL AND coalesce(a.rule, '') <> '{RESTATED}'
    AND a.trust < {Trust.APPROVED:d}
  WITH DISTINCT a, o RETURN a {{.*, evidence: o.id, replaced: [
    (a)<-[:STATED_BY]-(:Fact)-[:SUPERSEDES]->(old) | old.text
  ]}} AS guess ORDER BY guess.id
}} AS guesses
"""
_ENDINGS = """
MATCH (e:Ending {by: row}) WHERE (e.object_key IS NOT NULL OR e.inferred) AND e.retracted_at IS NULL
RETURN properties(e) AS ending
"""


def in_place_of_guesses(write: Write, given: Statement) -> tuple[Statement, set[str]]:
    """Retracts the guesses as of now. Returns the statement to record, and the slots to refresh afterwards."""
    found, text = _turn(write, given.draft.evidence or ""), sentence_of(given.draft)
    turn: ObservationRow = found["turn"]
    guesses = _replaced(text, turn, found["guesses"])
    # It stands where the guess stood, so that forgetting it erases those words and reading again leaves them alone.
    evidence = guesses[0]["evidence"] if guesses else turn["id"]
    spans = [each["span"] for each in guesses if each["evidence"] == evidence] or _sentences_behind(text, turn)
    span = min(start for start, _ in spans), max(end for _, end in spans)
    before = {each["id"]: each["text"] for each in found["before"]}
    sources = dict.fromkeys((turn["id"], *lenders(text, turn["text"], before)))

    borne_out = [each for each in guesses if _is_borne_out(write, each, text)]
    draft = replace(_completed(given.draft, borne_out), said_at=turn["at"])
    as_the_turn = statement_from(turn, given.id, FoundFact(draft, span, given.withdraws))
    _take_over_endings(write, borne_out, given.id)
    statement = replace(
        as_the_turn,
        draft=replace(as_the_turn.draft, evidence=evidence),
        fingerprint=given.fingerprint,
        draws_on=tuple((each, True) for each in sources if each != evidence),
    )
    return statement, retract_assertions(write, guesses)  # type: ignore[arg-type]


def _turn(write: Write, turn_id: str) -> Row:
    for found in write.run(_TURN, id=turn_id):
        if found["turn"]["role"] != Role.USER or not found["turn"].get("extract", True):
            raise BadInput(f"{turn_id} is not something that the user said. Leave out `restates`.")
        return found
    raise MissingTarget(f"The turn {turn_id!r} was not found in project {write.project!r}.", turn_id)


def _replaced(text: str, turn: ObservationRow, guesses: Sequence[Row]) -> list[Row]:
    """The nearest first."""
    shares = sorted(((share_in(each["text"], text), each) for each in guesses), key=lambda each: -each[0])
    if not shares or not shares[0][0]:
        is_translated = reads_as_english(text) != reads_as_english(turn["text"])
        return list(guesses) if is_translated and len(guesses) == 1 else []
    return [each for place, (share, each) in enumerate(shares) if place == 0 or share >= _COVERED]


def _sentences_behind(text: str, turn: ObservationRow) -> list[tuple[int, int]]:
    sentences = {(each.start, each.end): each.text for each in sentences_of(turn["text"])}
    return lenders(text, "", sentences) or [(0, len(turn["text"]))]


def _is_borne_out(write: Write, guess: Row, text: str) -> bool:
    """To the judge, two wordings of one change can look like two changes. What both replace then settles it."""
    replaces_the_same = guess["replaced"] and all(_contradicts(write, old, text) for old in guess["replaced"])
    return replaces_the_same or not _contradicts(write, guess["text"], text)


def _contradicts(write: Write, earlier: str, text: str) -> bool:
    return overturns(write.backend.models.extractor().relation(earlier, text)) > _CONTRADICTS


def _completed(draft: FactDraft, guesses: Sequence[Row]) -> FactDraft:
    """With what the nearest guess knew and the sentence leaves unsaid: its triple, its kind and what was rejected."""
    guess = guesses[0] if guesses else {}
    named = guess.get("object") or guess.get("value")
    if draft.subject is None and named and named.casefold() in sentence_of(draft).casefold():
        draft = replace(draft, **{name: guess[name] for name in _TRIPLE if name in guess})
    if draft.valid_from is None and draft.valid_to is None and guess.get("start_stated"):
        draft = replace(draft, valid_from=guess["valid_from"])
    alternatives = draft.alternatives or tuple(guess.get("alternatives", ()))
    return replace(draft, kind=FactKind(draft.kind or guess.get("kind", FactKind.DECISION)), alternatives=alternatives)


def _take_over_endings(write: Write, guesses: Sequence[Row], by: str) -> None:
    """What a guess had retired would otherwise return with its retraction."""
    endings = [row["ending"] for row in write.each([each["id"] for each in guesses], _ENDINGS)]
    write.each(
        [each | {"id": derived_id("end", by, each["id"]), "by": by} for each in endings],
        "CREATE (e:Ending) SET e = row, e.recorded_at = $now",
    )
