"""From a model's answer about one passage to the event that records it."""

from dataclasses import replace

from ...schema.events import Event
from ...schema.model_findings import Answer, check_amounts, event_id_for
from ..accept import Acceptor


def answer_event(acceptor: Acceptor, project: str, answer: Answer, said_at: int, rule: str) -> Event:
    """Its facts pass the same checks and redaction as those given to `remember`."""
    check_amounts(answer.findings, answer.title, answer.gist)
    drafts = [replace(fact.draft, rule=rule, said_at=said_at) for fact in answer.findings.facts]
    checked = acceptor.facts(project, drafts).events
    body = {
        "observation": answer.excerpt.observation_id,
        "hash": answer.excerpt.hash,
        "entities": [[mention.name, mention.kind] for mention in answer.findings.mentions],
        "facts": [[event.body, fact.span] for event, fact in zip(checked, answer.findings.facts, strict=True)],
        "title": answer.title,
        "gist": answer.gist,
    }
    return acceptor.event("model_findings", project, body, event_id_for(answer.excerpt.hash))
