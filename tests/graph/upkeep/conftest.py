import pytest

from support.memories import Memories


@pytest.fixture
def memories(client, project) -> Memories:
    return Memories(client, project)
