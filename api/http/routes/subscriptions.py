"""Subscriptions at /graphql, in the graphql-transport-ws protocol.

Strawberry's own handler would also run mutations, past the check for read-only tokens, and give errors no code.
"""

import asyncio
from contextlib import aclosing, suppress
from typing import Any, Literal

from fastapi import FastAPI, WebSocket, WebSocketDisconnect
from graphql import GraphQLError
from pydantic import BaseModel, Field, ValidationError

from ....schema.errors import LimitExceeded
from ...graphql.context import Context
from ...graphql.execution import formatted, refusal
from ...graphql.scalars import ZONE
from ...graphql.schema import schema
from ...runtime import Runtime
from ..access.socket_opening import NOT_INITIALISED, PROTOCOL, TOO_LATE, opening_timeout

_MOST_SUBSCRIPTIONS = 20
_BAD_MESSAGE, _BAD_PROTOCOL, _ID_IN_USE, _INITIALISED_TWICE = 4400, 4406, 4409, 4429


class _Message(BaseModel):
    type: Literal["connection_init", "ping", "pong", "subscribe", "complete"]
    id: str = ""
    payload: dict[str, Any] | None = None


class _Operation(BaseModel):
    query: str = Field(min_length=1)
    variables: dict[str, Any] | None = None
    name: str | None = Field(None, alias="operationName")


class _Connection:
    def __init__(self, runtime: Runtime, socket: WebSocket) -> None:
        self._runtime, self._socket = runtime, socket
        self._running: dict[str, asyncio.Task[None]] = {}
        self._initialised = False
        self._opening = opening_timeout()

    async def serve(self) -> None:
        try:
            async with self._opening:
                while (frame := await self._socket.receive())["type"] == "websocket.receive":
                    await self._handle(_Message.model_validate_json(frame.get("text") or ""))
        except TimeoutError:
            await self._socket.close(*TOO_LATE)
        except ValidationError:
            await self._socket.close(_BAD_MESSAGE, f"That is not a message of {PROTOCOL}.")
        finally:
            for task in self._running.values():
                task.cancel()

    async def _handle(self, message: _Message) -> None:
        if message.type == "connection_init" and self._initialised:
            await self._socket.close(_INITIALISED_TWICE, "Send connection_init only once.")
        elif message.type == "connection_init":
            self._initialised = True
            self._opening.reschedule(None)
            await self._send(type="connection_ack")
        elif message.type == "ping":
            await self._send(type="pong")
        elif message.type == "complete" and message.id in self._running:
            self._running.pop(message.id).cancel()
        elif message.type == "subscribe":
            await self._begin(message.id, _Operation.model_validate(message.payload))

    async def _begin(self, id: str, operation: _Operation) -> None:
        self._running = {each: task for each, task in self._running.items() if not task.done()}
        if not self._initialised:
            await self._socket.close(*NOT_INITIALISED)
        elif id in self._running:
            await self._socket.close(_ID_IN_USE, "A subscription has that id already.")
        elif len(self._running) >= _MOST_SUBSCRIPTIONS:
            error = LimitExceeded(f"A socket holds at most {_MOST_SUBSCRIPTIONS} subscriptions. Complete one first.")
            await self._send(type="error", id=id, payload=refusal(error)["errors"])
        else:
            self._running[id] = asyncio.create_task(self._follow(id, operation))

    async def _follow(self, id: str, operation: _Operation) -> None:
        try:
            await self._stream(id, operation)
        except Exception as error:  # Such as a syntax error, which Strawberry raises here and elsewhere returns.
            await self._send(type="error", id=id, payload=[formatted(GraphQLError(str(error), original_error=error))])

    async def _stream(self, id: str, operation: _Operation) -> None:
        ZONE.set(self._runtime.zone)
        context = Context(self._runtime, self._socket.state.caller)
        results = await schema.subscribe(operation.query, operation.variables, context, operation_name=operation.name)
        async with aclosing(results):
            async for result in results:
                context.answer_size.check()
                context.answer_size.bytes = 0
                if result.errors:
                    await self._send(type="error", id=id, payload=[formatted(error) for error in result.errors])
                    return
                await self._send(type="next", id=id, payload={"data": result.data})
        await self._send(type="complete", id=id)

    async def _send(self, **message: Any) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # `serve` hears of a closed socket too, and ends.
            await self._socket.send_json(message)


def attach(app: FastAPI, runtime: Runtime) -> None:
    @app.websocket("/graphql")
    async def subscriptions(socket: WebSocket) -> None:
        if PROTOCOL not in socket.scope["subprotocols"]:
            await socket.accept()
            await socket.close(_BAD_PROTOCOL, f"Ask for the subprotocol {PROTOCOL}.")
            return
        await socket.accept(PROTOCOL)
        await _Connection(runtime, socket).serve()
