"""The language model that the settings name."""

import threading
from datetime import datetime
from functools import partial

from ...extractors.llm.endpoint import complete
from ...extractors.llm.model import Model, ModelDown
from ...graph.upkeep.allowance import spend_run
from ...schema.settings import Llm
from ..hosts.headless import Headless
from ..runtime import Runtime


def model_of(runtime: Runtime, settings: Llm, stopped: threading.Event) -> Model:
    def spend() -> None:
        if not spend_run(runtime.outbox, datetime.now(runtime.zone).date(), settings.runs_per_day):
            raise ModelDown(f"today's runs are used up (runs_per_day = {settings.runs_per_day}), until midnight")

    return Headless(runtime.home, settings, spend, stopped) if settings.agent else partial(complete, settings)
