"""What an agent with no integration has: the guide, and three plain routes."""

import json
import re

from jsonschema import Draft202012Validator


def test_the_guides_examples_work_in_order(cli, client, project):
    guide = cli("guide", "--project", project).stdout
    examples = re.findall(r"```graphql\n(.*?)```", guide, re.DOTALL)
    answers = {}
    for example in examples:
        answers |= client.execute(example, id=answers.get("remember", {"ids": [None]})["ids"][-1])

    assert len(examples) >= 8 and "$project" not in guide
    assert "Postgres" in answers["recall"]["hits"][0]["text"]
    assert [fact["text"] for fact in answers["facts"]["nodes"]] == ["billing database MySQL"]
    assert answers["paths"] and answers["forget"] == {"state": "APPLIED"}


def test_the_plain_routes_answer_as_their_description_says(daemon, project):
    http = daemon.http()
    description = http.get("/openapi.json").json()

    def post(route, **body):
        response = http.post(
            route, content=json.dumps({"project": project, **body}), headers={"Content-Type": "application/json"}
        )
        assert response.status_code == 200, response.text
        schema = description["paths"][route]["post"]["responses"]["200"]["content"]["application/json"]["schema"]
        Draft202012Validator({**schema, "components": description["components"]}).validate(response.json())
        return response.json()

    assert list(description["paths"]) == ["/v1/observe", "/v1/recall", "/v1/context"]
    receipt = post("/v1/observe", text="We decided to use SQS because it is managed \ud83d", at="2026-01-05", wait=True)
    assert receipt["state"] == "APPLIED"
    assert "SQS" in post("/v1/recall", query="SQS", kinds=["DECISION"])["hits"][0]["text"]
    assert post("/v1/recall", query="SQS", validAt="2026-01-01")["hits"] == []
    assert "SQS" in post("/v1/context", budgetTokens=500)["text"]


def test_the_plain_routes_refuse_bad_requests_by_name(daemon, project):
    for body, cause in [({}, "query"), ({"query": "x", "depth": 1}, "depth"), ({"query": "x", "limit": -1}, "limit")]:
        response = daemon.http().post("/v1/recall", json={"project": project, **body})
        assert response.status_code == 400 and cause in response.json()["errors"][0]["message"]
    assert daemon.http(token="").post("/v1/context", json={"project": project}).status_code == 401
