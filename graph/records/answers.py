"""Reading an agent's turn with the reply to it, whichever of the two arrives last."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ...extractors.facts.judge.verdicts import Reply
from ...schema.drafts import FoundFact
from ...schema.found_by import ACCEPTED
from ...schema.ids import derived_id
from ...schema.kinds import Role, Trust
from ...schema.rows import AssertionRow, ObservationRow
from .facts.statements import Statement
from .findings import as_prose, statement_from
from .known_names import known_names
from .write import Write

_MOST_STEPS = 12


def _may_be_read(turn: str) -> str:
    return f"coalesce({turn}.extract, true) AND {turn}.expires_at IS NULL AND {turn}.awaits_reading IS NULL"


def _prompt_before(turn: str) -> str:
    return f"""head(COLLECT {{
  MATCH path = (prompt {{role: 'USER'}})-[:NEXT_TURN*1..{_MOST_STEPS}]->({turn})
  RETURN prompt ORDER BY length(path) LIMIT 1
}})"""


# The `offer` is the agent's turn of the round before, which a reply may come back to. The user may stop the agent
# with a second prompt, which is an `afterthought`.
_ANSWERED = f"""
MATCH (o:Observation {{id: row}})
CALL (o) {{
  MATCH (o {{role: 'USER'}}) RETURN o AS reply
  UNION MATCH (o {{role: 'ASSISTANT'}})-[:NEXT_TURN]->(reply {{role: 'USER'}}) RETURN reply
  UNION MATCH (reply {{role: 'USER'}})-[:NEXT_TURN]->(o {{role: 'USER'}}) RETURN reply
  UNION MATCH (o {{role: 'ASSISTANT'}})-[:NEXT_TURN]->({{role: 'USER'}})
    (()-[:NEXT_TURN]->({{role: 'ASSISTANT'}})){{1,{_MOST_STEPS}}} ()-[:NEXT_TURN]->(reply {{role: 'USER'}}) RETURN reply
}}
WITH DISTINCT reply MATCH (said {{role: 'ASSISTANT'}})-[:NEXT_TURN]->(reply)
WHERE all(turn IN [said, reply] WHERE {_may_be_read("turn")})
WITH said, reply, {_prompt_before("said")} AS asked
OPTIONAL MATCH (offer {{role: 'ASSISTANT'}})-[:NEXT_TURN]->(asked)
WHERE {_may_be_read("offer")}
WITH *, {_prompt_before("offer")} AS raised
RETURN properties(said) AS said, properties(reply) AS reply, properties(offer) AS offer,
  asked {{.id, .text}} AS asked, raised {{.id, .text}} AS raised,
  head([(reply)-[:NEXT_TURN]->(next {{role: 'USER'}}) WHERE {_may_be_read("next")} | next.text]) AS afterthought
"""
# What an agent says between two steps of its work is mostly about those, and often a theory that it then drops.
# And where it answers a `prompt` with no step at all, it has only that prompt to go by.
_UNFOUNDED = """
MATCH (o:Observation {id: row})
CALL (o) {
  MATCH (said {role: 'ASSISTANT'})-[:NEXT_TURN*0..1]->(o {role: 'ASSISTANT'})
  WHERE EXISTS { ({role: 'TOOL'})<-[:NEXT]-(said)-[:NEXT_TURN]->({role: 'ASSISTANT'}) } RETURN said, null AS prompt
  UNION MATCH (o)-[:NEXT]-{0,1}(said {role: 'ASSISTANT'})<-[:NEXT]-(prompt {role: 'USER'}) RETURN said, prompt
}
RETURN DISTINCT said.id AS id, prompt.text AS prompt
"""
_FINDINGS = """
MATCH (a:Assertion {trust: 0})-[:SAID_IN]->(:Observation {id: row}) WHERE a.span IS NOT NULL
RETURN properties(a) AS assertion
"""
_AGREED = f"""
MATCH (a:Assertion {{rule: '{ACCEPTED}'}})-[:SAID_IN]->(:Observation {{id: row}})
RETURN properties(a) AS assertion
"""


@dataclass(frozen=True)
class Answers:
    # Each has the agent's turn as its evidence, and draws on the reply.
    statements: list[Statement] = field(default_factory=list)
    # The agent's turns whose findings do not count: they were rejected, made in passing, or retell a pasted text.
    refused: list[str] = field(default_factory=list)
    # Those to which the user said yes, and then no.
    taken_back: list[str] = field(default_factory=list)

    def of(self, turn_id: str) -> "Answers":
        return Answers([each for each in self.statements if each.draft.evidence == turn_id], self.refused)

    def applied_to(self, statements: Sequence[Statement]) -> list[Statement]:
        """What the turns say by themselves, less what was rejected, and then what was agreed."""
        stand = (each for each in statements if each.draft.evidence not in self.refused)
        return [*stand, *self.statements]

    def refused_assertions(self, write: Write) -> list[AssertionRow]:
        rows = (*write.each(self.refused, _FINDINGS), *write.each(self.taken_back, _AGREED))
        return [row["assertion"] for row in rows]


def answers_among(write: Write, turns: Sequence[ObservationRow]) -> Answers:
    """`turns` are linked into their sessions already."""
    extractor, answers = write.backend.models.extractor(), Answers()
    names = known_names(write.backend.home, write.project)
    ids = {turn["id"] for turn in turns if turn.get("session") is not None}
    doubted = write.each(sorted(ids), _UNFOUNDED)
    answers.refused.extend(row["id"] for row in doubted if not row["prompt"] or extractor.quotes_others(row["prompt"]))
    for row in write.each(sorted(ids), _ANSWERED):
        said, reply, offer, asked, aside = row["said"], row["reply"], row["offer"], row["asked"] or {"text": ""}, ""
        words = as_prose(reply).text
        if offer and extractor.is_still_open(as_prose(offer).text, asked["text"], as_prose(said).text, words):
            said, asked, aside = offer, row["raised"] or {"text": ""}, asked["text"]
        if row["afterthought"] and extractor.refuses(row["afterthought"]):
            answers.taken_back.append(said["id"])
            continue
        if ids.isdisjoint(each["id"] for each in (row["said"], said, reply)):
            continue
        answer = extractor.answer(asked["text"], as_prose(said).text, words, aside)
        for agreement in answer.agreed:
            fact = extractor.agreed(agreement, names)
            question = [(asked["id"], True)] if agreement.quotes_question else []
            statement = _answering(said, reply, fact, (reply["id"], agreement.quotes_reply), *question)
            answers.statements.append(replace(statement, trust=Trust.USER, role=Role.USER))
        if answer.on_findings == Reply.REFUSES:
            answers.refused.append(said["id"])
        elif answer.on_findings == Reply.ACCEPTS and said["id"] not in answers.refused:
            confirmed = extractor.confirmed(as_prose(said), names)
            answers.statements.extend(_answering(said, reply, fact, (reply["id"], False)) for fact in confirmed)
    return answers


def _answering(said: ObservationRow, reply: ObservationRow, fact: FoundFact, *draws_on: tuple[str, bool]) -> Statement:
    """It holds from the reply on."""
    own_id = derived_id("fact", said["id"], reply["id"], str(fact.span), fact.draft.text or "")
    statement = statement_from(said, own_id, replace(fact, draft=replace(fact.draft, said_at=reply["at"])))
    return replace(statement, said_at=reply["at"], position=reply["position"], draws_on=draws_on)
