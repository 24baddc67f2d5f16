"""A commit's body, as whole sentences."""

import pytest

from everwhen.extractors.sources.git.history import read_commits
from everwhen.extractors.sources.git.objects import Commit


@pytest.mark.parametrize(
    "body",
    [
        "An empty prefix must not make¬matchRoute() return every route.",
        "The queue was too slow for the nightly load, so we now keep carts in¬Redis. It must never be used for¬orders.",
        "- Never retry a payment that the gateway has answered with¬  HTTP 402\n- sign tags\n- use pnpm",
        "Run it like this:\n\n    make one\n    make two\n\n```\nfirst line\nsecond line\n```",
        "Use pnpm\nDrop Node 18",
        "We keep carts in Redis, because they expire and nobody needs them again\nFixes: #12",
    ],
)
def test_only_the_breaks_that_an_editor_made_are_undone(body):
    written = "fix the router\n\n" + body.replace("¬", "\n")
    (contents,) = read_commits([Commit("a" * 40, (), "Dana", 1, 1, written, ())])
    (observation,) = contents.observations
    assert observation.text == f"fix the router\n\n{body.replace('¬', ' ')}\n\nCommit aaaaaaaaaa"
    # Its key is the one that it was stored, or forgotten, under before.
    assert contents.identity_of(observation)[0] == f"{written}\n\nCommit aaaaaaaaaa"
