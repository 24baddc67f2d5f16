"""Why an agent was told just this, in sentences."""

from collections.abc import Iterator

from .telling import Selection, Told


def reasons(selection: Selection, told: Told) -> Iterator[str]:
    if rarity := selection.rarity:
        terms = sorted(rarity, key=lambda term: -rarity[term])
        yield "Terms, rarest first: " + ", ".join(f"{term} {rarity[term]:.2f}" for term in terms) + "."
    yield from selection.notes
    for fact in told.facts:
        is_own = any(fact["id"] == each["id"] for each in selection.facts)
        why = "is about what was asked" if is_own else "replaced a statement in a conversation on the subject"
        yield f"{fact['id']} is shown: it {why}."
    shown, chosen = {each.source.id for each in told.excerpts}, {each.source.id for each in selection.chosen}
    for place, bearing in enumerate(selection.candidates):
        if bearing.source in shown:
            verdict = "is shown"
        elif bearing.source in chosen:
            verdict = "is left out, as others took the budget"
        else:
            verdict = f"is left out, as the best must score {selection.bar:g}" if not place else "is left out"
        parts = ", ".join(f"{name} {value:+.1f}" for name, value in bearing.parts.items() if value)
        yield f"{bearing.source} {verdict}: it scores {bearing.score:.1f} ({parts})."
    weighed = {bearing.source for bearing in selection.candidates}
    for source in (each.source for each in told.excerpts if each.source.id not in weighed):
        revisits = any(source.id in each.source.later for each in selection.chosen)
        yield f"{source.id} is shown: it {'is a later word on the subject' if revisits else 'touched the file'}."
