"""Which nodes travel in an export, and what identifies each."""

from functools import cache

from ..store.migrations.declared import declared_classes, project_labels

# Passages and gists are made again from their records, and the markers of applied events belong to one store.
_LEFT_BEHIND = ("Passage", "Gist", "Applied")


@cache
def exported_labels() -> dict[str, str]:
    """Each label with its unique property. Tombstones come first, so that they stop what follows."""
    labels = {}
    for declared in sorted(declared_classes(), key=lambda each: (each.__label__ != "Tombstone", each.__label__)):
        if declared.__label__ in project_labels() and declared.__label__ not in _LEFT_BEHIND:
            fields = declared.defined_properties(aliases=False, rels=False)
            labels[declared.__label__] = next(
                field.get_db_property_name(name) for name, field in fields.items() if field.unique_index
            )
    return labels
