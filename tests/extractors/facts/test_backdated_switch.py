import pytest

from support.scenarios import current_statements


@pytest.mark.parametrize("backwards", [False, True])
def test_a_switch_dated_before_the_old_statement_was_made_still_holds(client, project, backwards):
    statements = ["the proxy is haproxy", "traefik replaced haproxy last week"]
    assert current_statements(client, project, statements, backwards) == {1}
