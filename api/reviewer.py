"""A client that holds the review token, and the changes to the ledger that are made with it."""

import os
from typing import Any

from ..graph.home import Home
from ..schema.errors import Forbidden
from .caller import REVIEW_TOKEN_FILE
from .client import Client

# Set for the commands that `everwhen run` and `everwhen auto` start.
AGENT_VARIABLE = "EVERWHEN_AGENT"
# With those that agents set for the commands that they run.
AGENT_VARIABLES = (
    *(AGENT_VARIABLE, "AI_AGENT", "CLAUDECODE", "CODEX_SANDBOX", "CODEX_THREAD_ID"),
    *("ANTIGRAVITY_CONVERSATION_ID", "COPILOT_CLI", "CURSOR_AGENT", "GEMINI_CLI", "OPENCLAW_SHELL", "OPENCODE"),
    "PI_CODING_AGENT",
)

_PROPOSE = """mutation($project: String!, $proposal: ProposalInput!) {
  propose(project: $project, proposal: $proposal) { state ids known recordedAt } }"""
_REVIEW = """mutation($project: String!, $id: ID!, $approve: Boolean!, $text: String, $topic: String, $note: String,
  $by: String, $at: DateTime) {
  reviewProposal(project: $project, id: $id, approve: $approve, text: $text, topic: $topic, note: $note,
    by: $by, at: $at) { state ids recordedAt } }"""


def inside_agent() -> bool:
    return any(map(os.environ.get, AGENT_VARIABLES))


def require_person(what: str = "This decision") -> None:
    """No flag lifts it. A process that hides its variables, or reads the home's files, has the user's own rights."""
    if inside_agent():
        raise Forbidden(
            f"{what} is a person's, and the command is running inside an agent. "
            "Ask the user to run it in a terminal of their own."
        )


def review_token(home: Home) -> str:
    require_person()
    return home.secret(REVIEW_TOKEN_FILE)


def reviewer_client(home: Home | None = None) -> Client:
    home = home or Home()
    return Client(home, token=review_token(home))


def client_for(by: str | None) -> Client:
    """The ordinary one, unless a person is named who takes on a change to approved facts."""
    return reviewer_client() if by else Client()


def propose(client: Client, project: str, **proposal: Any) -> dict[str, Any]:
    return dict(client.execute(_PROPOSE, project=project, proposal=proposal)["propose"])


def decide(client: Client, project: str, proposal_id: str, approve: bool, **review: Any) -> dict[str, Any]:
    return dict(client.execute(_REVIEW, project=project, id=proposal_id, approve=approve, **review)["reviewProposal"])
