"""A configured language model rewrites a finished session's overview into its abstract. Nothing else depends on it."""

import logging
from collections.abc import Iterator

from ....extractors.llm.model import Model, NoAnswer, UnusableAnswer
from ....extractors.llm.reading import Turn, read
from ....extractors.summaries.layers import ABSTRACT_TOKENS
from ....extractors.summaries.wording import within_tokens
from ....schema.model_findings import Excerpt
from ....schema.settings import Llm
from ....schema.times import SECOND
from ...queries.view import View, shown_project
from ...store.database import Row
from .summaries import episodes_by_key, summary_row, unwritten

_FINISHED_AFTER = 600 * SECOND
_MOST_SESSIONS = 50

log = logging.getLogger(__name__)


def written_abstracts(view: View, settings: Llm, model: Model) -> Iterator[Row]:
    """One request for each, so the caller can stop between them."""
    if not (settings.may_read(shown_project(view.project)) and settings.summarise_from_chars):
        return
    keys = unwritten(view, view.valid_at - _FINISHED_AFTER)[:_MOST_SESSIONS]
    for episode in episodes_by_key(view, keys).values():
        if episode.chars < settings.summarise_from_chars or not episode.overview:
            continue
        excerpt = Excerpt(episode.session["id"], 0, episode.overview)
        try:
            (answer,) = read(model, [Turn(excerpt, "session summary", summarise=True)], extract=False)
        except NoAnswer as error:
            if isinstance(error, UnusableAnswer) and not error.pause_seconds:
                continue
            log.warning("Sessions keep their own abstracts for now, because of the language model: %s", error)
            return
        if text := within_tokens(answer.gist or "", ABSTRACT_TOKENS):
            yield summary_row("SESSION", episode.turns, [episode], text)
