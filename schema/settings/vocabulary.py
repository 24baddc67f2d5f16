from dataclasses import dataclass


@dataclass(frozen=True)
class Vocabulary:
    """Additions to the built-in predicates. They apply to statements made from then on."""

    # Predicates whose subject has one object at a time.
    exclusive: tuple[str, ...] = ()
    # Built-in exclusive predicates that should allow several objects.
    shared: tuple[str, ...] = ()
