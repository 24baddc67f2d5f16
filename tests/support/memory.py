"""One project through GraphQL, in few words."""

import json

import pytest

from everwhen.graph.store.migrations.declared import project_labels
from everwhen.schema.errors import EverwhenError

RECEIPT = "state ids recordedAt known"


class Memory:
    def __init__(self, client, project):
        self.client, self.project = client, project

    def ask(self, selection, **variables):
        """`$project` in the selection stands for this project. With one top-level field, returns its value."""
        data = self.client.execute(selection.replace("$project", json.dumps(self.project)), **variables)
        return next(iter(data.values())) if len(data) == 1 else data

    def observe(self, *observations, wait=True):
        inputs = [{"text": each} if isinstance(each, str) else each for each in observations]
        query = (
            "mutation($in: [ObservationInput!]!, $wait: Boolean!) { observe(project: $project, "
            f"observations: $in, wait: $wait) {{ {RECEIPT} }} }}"
        )
        return self.ask(query, **{"in": inputs, "wait": wait})

    def remember(self, *facts, wait=True):
        inputs = [{"text": each} if isinstance(each, str) else each for each in facts]
        query = (
            "mutation($in: [FactInput!]!, $wait: Boolean!) { remember(project: $project, facts: $in, "
            f"wait: $wait) {{ {RECEIPT} }} }}"
        )
        return self.ask(query, **{"in": inputs, "wait": wait})

    def state(self, sentence, **more):
        """Remember "subject predicate object" as that triple."""
        return self.remember(triple(sentence, **more))

    def mutate(self, name, /, **arguments):
        return self.ask(f"mutation {{ {name}(project: $project{_arguments(arguments)}) {{ {RECEIPT} }} }}")

    def read(self, name, fields, /, valid_at=None, known_at=None, **arguments):
        query = f"query($asOf: AsOf) {{ {name}(project: $project, asOf: $asOf{_arguments(arguments)}) {{ {fields} }} }}"
        return self.ask(query, asOf={"validAt": valid_at, "knownAt": known_at})

    def facts(self, fields="text", **arguments):
        return self.read("facts", f"nodes {{ {fields} }}", **arguments)["nodes"]

    def texts(self, **arguments):
        return sorted(fact["text"] for fact in self.facts(**arguments))

    def hits(self, query, fields="id text", **arguments):
        return self.read("recall", f"hits {{ {fields} }}", query=query, **arguments)["hits"]

    def recalled(self, query, **arguments):
        return [hit["text"] for hit in self.hits(query, **arguments)]

    def stored_anywhere(self, text):
        """The labels of this project's nodes that hold the text in any property, in any letter case."""
        nodes = " UNION ALL ".join(f"MATCH (n:{label} {{project: $name}}) RETURN n" for label in project_labels())
        query = (
            f"CALL () {{ {nodes} }} WITH DISTINCT n WHERE any(key IN keys(n) WHERE NOT key STARTS WITH 'embedding' AND "
            "any(part IN [] + n[key] WHERE toLower(toString(part)) CONTAINS $text)) RETURN labels(n)[0]"
        )
        found = self.client.execute(
            "query($q: String!, $p: JSON) { cypher(query: $q, parameters: $p) { rows } }",
            q=query,
            p={"name": self.project, "text": text.lower()},
        )
        return [row[0] for row in found["cypher"]["rows"]]


class Enum(str):
    """Written without quotes."""


def _literal(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name}: {_literal(each)}" for name, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_literal, value)) + "]"
    return value if isinstance(value, Enum) else json.dumps(value, ensure_ascii=False)


def _arguments(arguments):
    return "".join(f", {name.rstrip('_')}: {_literal(value)}" for name, value in arguments.items())


def triple(sentence, **more):
    return dict(zip(("subject", "predicate", "object"), sentence.split(" ", 2), strict=True)) | more


def refused(call, code, *phrases):
    with pytest.raises(EverwhenError) as raised:
        call()
    assert raised.value.code == code, raised.value
    for phrase in phrases:
        assert phrase in str(raised.value)


@pytest.fixture
def memory(client, project):
    return Memory(client, project)
