"""What the start hook would hand to a new session now."""

from ...schema.settings import Context as ContextSettings
from ..settings import load
from .ask import Ask
from .compose import compose
from .ready import HOST_CAP_CHARS, read_brief
from .shelf import Shelf


def start_brief(ask: Ask, shown_name: str) -> str:
    home = ask.backend.home
    shelf = Shelf(home)
    # The one on disk holds the owner's `@user`, which is not for other tokens.
    if ask.also == (shelf.own_user_project,) and shelf.holds(ask.project):
        return read_brief(home, shown_name)
    return compose(ask, None, None, load(home, ContextSettings).brief_tokens, HOST_CAP_CHARS).text
