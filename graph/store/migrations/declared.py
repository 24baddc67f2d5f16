"""The constraints and indexes that the neomodel declarations ask for.

neomodel's own installer keeps a global connection and prints an error for whatever exists already.
"""

from collections.abc import Iterator

from neomodel import StructuredNode

from ....schema.nodes import bookkeeping, extraction, memory, upkeep, work


def declared_classes() -> list[type[StructuredNode]]:
    return [
        declared
        for module in (bookkeeping, extraction, memory, upkeep, work)
        for declared in vars(module).values()
        if isinstance(declared, type)
        and issubclass(declared, StructuredNode)
        and declared.__module__ == module.__name__
    ]


def declared_statements() -> Iterator[tuple[str, str]]:
    """Each index's name, and the statement that makes it."""
    for declared in declared_classes():
        label = declared.__label__
        unique, indexes = list(getattr(declared, "__unique__", ())), list(getattr(declared, "__indexes__", ()))
        for attribute, field in declared.defined_properties(aliases=False, rels=False).items():
            if field.unique_index or field.index:
                (unique if field.unique_index else indexes).append((field.get_db_property_name(attribute),))
        for properties in unique:
            name, listed = _named(label, properties)
            yield name, f"CREATE CONSTRAINT {name} IF NOT EXISTS FOR (n:{label}) REQUIRE ({listed}) IS UNIQUE"
        for properties in indexes:
            name, listed = _named(label, properties)
            yield name, f"CREATE INDEX {name} IF NOT EXISTS FOR (n:{label}) ON ({listed})"
        for attribute in getattr(declared, "__text_indexes__", ()):
            name, listed = _named(label, (attribute,))
            yield f"{name}_text", f"CREATE TEXT INDEX {name}_text IF NOT EXISTS FOR (n:{label}) ON ({listed})"


def _named(label: str, properties: tuple[str, ...]) -> tuple[str, str]:
    return "_".join((label.lower(), *properties)), ", ".join(f"n.`{name}`" for name in properties)


def project_labels() -> list[str]:
    """The labels of all the nodes that belong to a project."""
    return [
        each.__label__ for each in declared_classes() if "project" in each.defined_properties(aliases=False, rels=False)
    ]
