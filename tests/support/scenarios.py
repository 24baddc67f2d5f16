"""Which of a series of statements, said days apart, are evidence for a fact that holds at the end."""

from everwhen.schema.drafts import ObservationDraft
from everwhen.schema.times import DAY, parse_instant

FIRST_DAY = parse_instant("2025-05-07T10:00:00Z")
_FACTS = "query($p: String!) { facts(project: $p) { nodes { evidence { key } } } }"


def drafts_of(statements):
    return [ObservationDraft(text, key=str(n), at=FIRST_DAY + 3 * n * DAY) for n, text in enumerate(statements)]


def current_statements(client, project, statements, backwards=False):
    for draft in drafts_of(statements)[:: -1 if backwards else 1]:
        client.observe(project, [draft], wait=True)
    facts = client.execute(_FACTS, p=project)["facts"]["nodes"]
    return {int(observation["key"]) for fact in facts for observation in fact["evidence"]}
