"""Tells the extractors where the project is, so that its manifests and file tree teach them names."""

from __future__ import annotations

from ....graph.folders import note_folder
from ..call import HookCall
from ..event import START


def react(call: HookCall) -> None:
    if call.event.kind == START:
        note_folder(call.home, call.project, call.root)
