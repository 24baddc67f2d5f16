"""Documents that lie in a project and do not speak for it."""

import re
from pathlib import PurePosixPath

from ....schema.files import AGENT_PROMPT, VENDORED
from .document import Document

_OTHER_PEOPLES = re.compile(
    r"[._]*(?:vendor(?:s|ed)?|(?:third|3rd)[-_]?party|extern(?:als?)?|deps|node_modules|bower_components|pods|carthage"
    r"|site-packages|test[-_]?data|fixtures)_*",
    re.IGNORECASE,
)
_PROMPT_PATH = re.compile(
    r"(?:^|/)\.(?:claude|cursor|codex|gemini|github|opencode|windsurf|roo|kiro|agents?|qwen)/"
    r"(?:agents?|commands?|skills?|prompts|chatmodes|workflows|output-styles|plugins|issue_template)/"
    r"|(?:^|/)skill\.md$|\.(?:prompt|agent|chatmode)\.md$",
    re.IGNORECASE,
)


def is_vendored(path: PurePosixPath) -> bool:
    """By its folders, from the top of the project."""
    return any(map(_OTHER_PEOPLES.fullmatch, path.parts[:-1]))


def outsider_tag(document: Document) -> str | None:
    """A prompt tells one agent how to do one job, and what was vendored is another project's word."""
    if is_vendored(document.path) if document.vendored is None else document.vendored:
        return VENDORED
    front = document.markdown.front.keys()
    is_a_prompt = "description" in front and front & {"tools", "allowed-tools", "model", "argument-hint"}
    is_among_prompts = not document.path.is_absolute() and "prompts" in document.path.parts[:-1]
    return AGENT_PROMPT if is_a_prompt or is_among_prompts or _PROMPT_PATH.search(str(document.path)) else None
