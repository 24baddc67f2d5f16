"""Secrets that were stored before today's rules masked them."""

import strawberry

from ....graph.transfer.leaks import find_leaks
from ..context import Info, Receipt, Wait, required


@strawberry.type(description="A record that holds a secret, or repeats one that another record gives away.")
class StoredSecret:
    id: strawberry.ID = required("The record's id.")
    kind: str = required("Such as observation, fact, entity or task.")
    text: str = required("The words around the secret, as they will be once it is erased.")


_KINDS = {"Assertion": "fact", "TaskChange": "task change"}


@strawberry.type
class Query:
    @strawberry.field(description="What `forgetSecrets` would change. It reads the whole project.")
    async def stored_secrets(self, info: Info, project: str) -> list[StoredSecret]:
        context = info.context
        leaks, _ = await context.in_thread(find_leaks, context.backend.graph, context.project(project))
        return [
            StoredSecret(id=leak.stored["id"], kind=_KINDS.get(leak.label, leak.label.lower()), text=leak.example)
            for leak in leaks
            if leak.label != "Fact"
        ]


@strawberry.type
class Mutation:
    @strawberry.mutation(description="Erase a project's secrets for good, as `forget` does, and keep the rest.")
    async def forget_secrets(self, info: Info, project: str, wait: Wait = True) -> Receipt:
        return await info.context.submit([info.context.event("forget_secrets", project, {})], wait)
