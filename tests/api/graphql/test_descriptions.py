from graphql import build_schema, is_introspection_type

from everwhen.api.graphql.schema import schema


def test_every_type_and_field_has_a_description():
    kinds = [kind for kind in build_schema(schema.as_str()).type_map.values() if not is_introspection_type(kind)]
    described = {kind.name: kind.description for kind in kinds}
    for kind in kinds:
        described |= {f"{kind.name}.{name}": field.description for name, field in getattr(kind, "fields", {}).items()}
    assert "Subscription.activity" in described
    assert [name for name, description in described.items() if not description] == []
