"""Versions as bars along valid time, grouped by when they were recorded."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby
from typing import Any

from .showing import fact_sentence, interval
from .terminal import dim, short_time

_BAR_COLUMNS = 30
_BELIEVED, _CLOSED = "█", "░"


def draw_timeline(versions: Sequence[dict[str, Any]], columns: int) -> Iterator[str]:
    """The axis gives each distinct date the same room, so that a day and a decade can both be seen."""
    dates = sorted(
        {each for version in versions for each in (version["validFrom"], version["validTo"]) if each},
        key=datetime.fromisoformat,
    )
    width = max(min(_BAR_COLUMNS, columns // 3), 12)
    place = {date: index * (width - 1) // len(dates) for index, date in enumerate(dates)}
    yield dim(f"  valid from {short_time(dates[0])} onwards; {_BELIEVED} believed, {_CLOSED} corrected later")
    for recorded, group in groupby(versions, key=lambda version: version["recordedFrom"]):
        yield f"Recorded {recorded[:19].replace('T', ' ')}"
        for version in group:
            start = place[version["validFrom"]]
            end = max(place[version["validTo"]], start + 1) if version["validTo"] else width - 1
            fill = _CLOSED if version["recordedTo"] else _BELIEVED
            bar = fill * (end - start) + ("" if version["validTo"] else "▶")
            sentence = " ".join(fact_sentence(version).split())
            yield f"  {(' ' * start + bar).ljust(width)}  {sentence}  {dim(interval(version))}"
