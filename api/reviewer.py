"""A client that holds the review token, and the changes to the ledger that are made with it."""

import os
from typing import Any

from ..graph.home import Home
from ..schema.errors import Forbidden
from .caller import REVIEW_TOKEN_FILE
from .client import Client

# Set for the commands that `everwhen run` and `everwhen auto` start.
AGENT_VARIABLE = "EVERWHEN_AGENT"
_AGENT_VARIABLES = (AGENT_VARIABLE, "CLAUDECODE", "CODEX_SANDBOX", "CODEX_THREAD_ID", "GEMINI_CLI", "CURSOR_AGENT")

_PROPOSE = """mutation($project: String!, $proposal: ProposalInput!) {
  propose(project: $project, proposal: $proposal) { state ids known recordedAt } }"""
_REVIEW = """mutation($project: String!, $id: ID!, $approve: Boolean!, $text: String, $topic: String, $note: String,
  $by: String, $at: DateTime) {
  reviewProposal(project: $project, id: $id, approve: $approve, text: $text, topic: $topic, note: $note,
    by: $by, at: $at) { state ids recordedAt } }"""


def inside_agent() -> bool:
    return any(map(os.environ.get, _AGENT_VARIABLES))


def reviewer_client(by: str | None = None, home: Home | None = None) -> Client:
    """An agent's shell can read the token, so this guards against a mistake and not against intent."""
    if inside_agent() and not by:
        raise Forbidden(
            "This decision is a person's, and the command is running inside an agent. Ask the user to run it. "
            "If the user has decided, give their name with --by."
        )
    home = home or Home()
    home.ensure()
    return Client(home, token=home.secret(REVIEW_TOKEN_FILE))


def client_for(by: str | None) -> Client:
    """The ordinary one, unless a person is named who takes on a change to approved facts."""
    return reviewer_client(by) if by else Client()


def propose(client: Client, project: str, **proposal: Any) -> dict[str, Any]:
    return dict(client.execute(_PROPOSE, project=project, proposal=proposal)["propose"])


def decide(client: Client, project: str, proposal_id: str, approve: bool, **review: Any) -> dict[str, Any]:
    return dict(client.execute(_REVIEW, project=project, id=proposal_id, approve=approve, **review)["reviewProposal"])
