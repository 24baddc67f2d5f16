import pytest

from everwhen.api.caller import REVIEW_TOKEN_FILE
from everwhen.api.client import Client
from support.work import Work


@pytest.fixture
def work(client, project):
    return Work(client, project)


@pytest.fixture
def reviewer(daemon, project):
    return Work(Client(daemon.home, token=daemon.home.secret(REVIEW_TOKEN_FILE)), project)
