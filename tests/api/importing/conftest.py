from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from everwhen.api.client import Client
from everwhen.api.importing.sink import Sink
from everwhen.api.importing.summary import Summary
from support.importing import import_paths
from support.repositories import Repository


@pytest.fixture
def take(client: Client, project: str) -> Callable[..., Summary]:
    """Import paths into the test's project, and wait for them."""

    def run(*paths: Path, dry_run: bool = False, **options: Any) -> Summary:
        return import_paths(paths, Sink(client, project=project, dry_run=dry_run, options=options))

    return run


@pytest.fixture
def repository(tmp_path: Path) -> Repository:
    return Repository(tmp_path / "shop")
