import secrets

import pytest

from everwhen.api.cli.demo.sample import Sample
from support.browser import chromium
from support.explorer import visiting


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def visit(browser, daemon, project):
    with visiting(browser, daemon, project) as visitor:
        yield visitor


@pytest.fixture(scope="module")
def sample(client):
    """The name of a project that holds the demo's history. Only for reading."""
    name = f"sample-{secrets.token_hex(4)}"
    history = Sample(client, name)
    history.load()
    history.correct()
    return name
