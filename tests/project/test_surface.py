"""What later releases keep, as recorded in `surface`. Anything may be added; nothing may go or be newly required."""

import graphql
import pytest
from maintain.record_surface import NEEDS, PARTS, RECORDED, graphql_schema, recorded


def broken_promises(before: set[str], now: set[str]) -> list[str]:
    gone = [f"gone: {line}" for line in before - now if NEEDS not in line]
    demanded = [f"new: {line}" for line in now - before if NEEDS in line and line.partition(NEEDS)[0] in before]
    return sorted(gone + demanded)


def defaults(schema: graphql.GraphQLSchema) -> dict[str, str]:
    """Of arguments and of input fields."""
    found = {}
    for kind in schema.type_map.values():
        for name, field in getattr(kind, "fields", {}).items():
            for argument, value in getattr(field, "args", {"": field}).items():
                if value.ast_node and value.ast_node.default_value:
                    found[f"{kind.name}.{name}({argument})"] = graphql.print_ast(value.ast_node.default_value)
    return found


@pytest.mark.filterwarnings("ignore:Duplicate Operation ID")
@pytest.mark.parametrize("part", PARTS)
def test_what_was_promised_is_still_there(part):
    assert recorded(part)
    assert broken_promises(recorded(part), set(PARTS[part]())) == []


def test_the_graphql_schema_has_no_breaking_change_and_no_changed_default():
    before, now = graphql.build_schema((RECORDED / "schema.graphql").read_text(encoding="utf-8")), graphql_schema()
    assert graphql.find_breaking_changes(before, now) == []
    assert defaults(before)
    assert defaults(before).items() - defaults(now).items() == set()


def test_additions_pass_but_removals_and_new_demands_do_not():
    before = {"get", "get id", "get needs id"}
    assert not broken_promises(before, {"get", "get id", "get depth", "put", "put needs id"})
    assert broken_promises(before, {"get", "get needs key"}) == ["gone: get id", "new: get needs key"]
