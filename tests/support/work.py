"""Short ways to say what the tests of tasks, review and goals say most."""

from everwhen.api import work_requests
from everwhen.api.reviewer import decide, propose

_LABELS = "Task|TaskChange|Proposal|Review|Goal|Step|Checkpoint|Fix"


class Work:
    def __init__(self, client, project):
        self.client, self.project = client, project

    def _one(self, operation, declared, field, variables):
        query = f"{operation}($p: String!, {declared}) {{ it: {field.replace('(', '(project: $p, ', 1)} }}"
        return self.client.execute(query, p=self.project, **variables)["it"]

    def read(self, field, **as_of):
        """`field` is such as `tasks(asOf: $asOf) { total }`."""
        return self._one("query", "$asOf: AsOf", field, {"asOf": as_of})

    def add(self, key, **task):
        task = {"title": f"Task {key}", "key": key} | task
        return self._one("mutation", "$task: TaskInput!", "addTask(task: $task) { ids recordedAt }", {"task": task})

    def update(self, key, at=None, **update):
        field = "updateTask(id: $id, update: $update, at: $at) { state recordedAt }"
        variables = {"id": key, "update": update, "at": at}
        return self._one("mutation", "$id: ID!, $update: TaskUpdate!, $at: DateTime", field, variables)

    def claim(self, key, by, seconds=3600, renew=False):
        field = "claimTask(id: $id, by: $by, leaseSeconds: $seconds, renew: $renew) { claimedBy leaseUntil }"
        variables = {"id": key, "by": by, "seconds": seconds, "renew": renew}
        return self._one("mutation", "$id: ID!, $by: String, $seconds: Int!, $renew: Boolean!", field, variables)

    def task(self, key, fields, **as_of):
        return self.read(f'task(id: "{key}", asOf: $asOf) {{ {fields} }}', **as_of)

    def ready(self, **as_of):
        return [task["key"] for task in self.read("readyTasks(first: 1000, asOf: $asOf) { key }", **as_of)]

    def forget(self, *ids):
        return self._one("mutation", "$ids: [ID!]!", "forget(ids: $ids) { state }", {"ids": ids})

    def propose(self, text, **proposal):
        return propose(self.client, self.project, text=text, **{"reason": "It will last"} | proposal)["ids"][0]

    def decide(self, proposal_id, approve=True, **review):
        return decide(self.client, self.project, proposal_id, approve, **review)

    def ledger(self, **as_of):
        return self.read("ledger(asOf: $asOf) { entries { id text topic approvedBy approvedAt } }", **as_of)["entries"]

    def start(self, title, **goal):
        started = self.client.execute(work_requests.START_GOAL, project=self.project, goal={"title": title, **goal})
        return started["written"]["ids"][0]

    def step(self, goal_id, phase, text, **step):
        step |= {"phase": phase, "text": text}
        return self.client.execute(work_requests.RECORD_STEP, project=self.project, id=goal_id, step=step)["written"][
            "goal"
        ]

    def set_status(self, goal_id, status):
        changed = self.client.execute(work_requests.SET_STATUS, project=self.project, id=goal_id, status=status)
        return changed["written"]["goal"]

    def rehydrate(self, budget=3000):
        return self.client.execute(work_requests.REHYDRATE_PARTS, project=self.project, budget=budget)["rehydrate"]

    def brief(self):
        return self.read("context(asOf: $asOf) { text }")["text"]

    def nodes_holding(self, text):
        query = f"MATCH (n:{_LABELS} {{project: $project}}) RETURN properties(n)"
        found = self.client.execute(
            "query($query: String!, $given: JSON) { cypher(query: $query, parameters: $given) { rows } }",
            query=query,
            given={"project": self.project},
        )
        return [row for row in found["cypher"]["rows"] if text in str(row)]
