"""What of a fact's text may leave the machine."""

import os
import re

from ....schema.found_by import AGREEMENT, WITH_ANSWER
from ...redact import redact

_OWN_PATH = re.compile(
    r"(?<![\w/.~-])(?:~[\w.-]*[/\\]\S|[A-Za-z]:[\\/](?!/)\S|\\\\[\w.$-]+\\|file://|\$\{?HOME\b|%USERPROFILE%)",
    re.IGNORECASE,
)
_ROOTED = re.compile(r"(?<![\w/.~*}>)-])/([\w.-]+)/([\w.-]+)")
_PERSONAL_ROOTS = {"home", "users", "root", "tmp", "private", "mnt", "media", "volumes", "workspaces"}
# These are the same on every machine.
_SYSTEM_ROOTS = {"bin", "dev", "etc", "lib", "proc", "run", "sbin", "sys", "usr", "var"}


def public_wording(text: str, top: str) -> str:
    """Without the prompt that it quotes, masked by today's rules, and with the repository's paths made relative."""
    text = AGREEMENT.sub("", text)
    inside = rf"(?<![\w/.~-])(?:file://)?{re.escape(top)}(?:[/\\](?=[\w.])|(/?(?![\w-]|\.\w)))"
    return redact(re.sub(inside, lambda found: "" if found[1] is None else "./", text)).strip()


def is_agreement(text: str) -> bool:
    return bool(AGREEMENT.match(text))


def quotes_question(text: str) -> bool:
    return bool((opening := AGREEMENT.match(text)) and opening["question"])


def quotes_answer(text: str) -> bool:
    """The answer amends what was agreed, so the rest is not true without it."""
    return is_agreement(text) and WITH_ANSWER in text


def names_machine_path(text: str) -> bool:
    """A route such as /api/orders is none, as this machine has no such folder."""
    return bool(_OWN_PATH.search(text)) or any(
        root.lower() in _PERSONAL_ROOTS
        or (root, below) == ("var", "folders")
        or (root not in _SYSTEM_ROOTS and os.path.exists(f"/{root}/{below.rstrip('.')}"))
        for root, below in _ROOTED.findall(text)
    )
