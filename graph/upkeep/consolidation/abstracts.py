"""A configured language model rewrites a finished session's overview into its abstract. Nothing else depends on it."""

import logging
from collections.abc import Iterator
from dataclasses import replace

from ....extractors import llm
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


def written_abstracts(view: View, settings: Llm) -> Iterator[Row]:
    """One request for each, so the caller can stop between them."""
    allowed = not settings.projects or shown_project(view.project) in settings.projects
    if not (settings.url and settings.summarise_from_chars and allowed):
        return
    keys = unwritten(view, view.valid_at - _FINISHED_AFTER)[:_MOST_SESSIONS]
    for episode in episodes_by_key(view, keys).values():
        if episode.chars < settings.summarise_from_chars or not episode.overview:
            continue
        excerpt = Excerpt(episode.session["id"], 0, episode.overview)
        try:
            answer = llm.ask(replace(settings, extract=False), excerpt, "session summary", (), summarise=True)
        except llm.UnusableAnswer:
            continue
        except llm.EndpointDown as error:
            log.warning("Sessions keep their own abstracts for now, because of the language model: %s", error)
            return
        if text := within_tokens(answer.gist or "", ABSTRACT_TOKENS):
            yield summary_row("SESSION", episode.turns, [episode], text)
