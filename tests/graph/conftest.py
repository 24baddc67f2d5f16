from collections.abc import Iterator

import pytest

from support.proxy import Proxy
from support.sites import Site


@pytest.fixture(scope="package")
def _site(neo4j, tmp_path_factory) -> Iterator[Site]:
    with Proxy(neo4j) as proxy, Site(tmp_path_factory.mktemp("site"), proxy) as site:
        yield site


@pytest.fixture
def site(_site: Site) -> Iterator[Site]:
    """A daemon that reaches the shared Neo4j through a proxy of its own. It is connected again after the test."""
    yield _site
    _site.reconnect()
