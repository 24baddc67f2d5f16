"""Has the user's language model read observations, one passage at a time. Writes never wait for it."""

import logging
import threading
from collections import Counter
from collections.abc import Sequence

from ....extractors import llm
from ....graph.accept import Accepted, answer_event
from ....graph.queries.excerpts import Awaiting, awaiting
from ....graph.queries.observations import project_names
from ....graph.queries.view import shown_project
from ....graph.settings import load
from ....schema.drafts import Findings
from ....schema.errors import BadInput, GraphUnavailable
from ....schema.events import Event
from ....schema.model_findings import BY_ENDPOINT, Answer
from ....schema.settings import Llm
from ...runtime import Runtime
from ...switch import Switch
from .service import Shift

_PASSAGES_PER_ROUND = 8
_TRIES_PER_OBSERVATION = 3
_PAUSE_SECONDS = (1.0, 300.0)

log = logging.getLogger(__name__)


class Reader:
    """A passage awaits a model until an answer is recorded, so a failure or a restart loses nothing."""

    def __init__(self, runtime: Runtime, settings: Llm, stopped: threading.Event) -> None:
        self._runtime, self._settings = runtime, settings
        self._failures: Counter[str] = Counter()
        self._problem: str | None = None
        self.woken, self._stopped = threading.Event(), stopped

    def on_applied(self, events: Sequence[Event], recorded_at: int) -> None:
        if events[0].kind == "observe":
            self.woken.set()

    def notices(self) -> list[str]:
        problem = self._problem
        notice = f"The model {self._settings.model} is not reading: {problem}. Check the [llm] settings."
        return [notice] if problem else []

    def run(self) -> None:
        pause = _PAUSE_SECONDS[0]
        while not self._stopped.is_set():
            self.woken.clear()
            try:
                if not self._round():
                    self.woken.wait()
                pause = _PAUSE_SECONDS[0]
                continue
            except GraphUnavailable:
                pause = _PAUSE_SECONDS[0]
            except (llm.EndpointDown, llm.UnusableAnswer) as error:
                self._problem = str(error)
            except Exception:
                log.exception("Extraction by the language model failed, and will be tried again")
            self._stopped.wait(pause)
            pause = min(2 * pause, _PAUSE_SECONDS[1])

    def _round(self) -> bool:
        """False when nothing awaits."""
        graph, switch = self._runtime.graph, Switch(self._runtime.home)
        given_up = [each for each, count in self._failures.items() if count >= _TRIES_PER_OBSERVATION]
        worked = False
        for project in project_names(graph):
            name = shown_project(project)
            if (self._settings.projects and name not in self._settings.projects) or switch.refusal(name):
                continue
            passages = awaiting(graph, project, _PASSAGES_PER_ROUND, given_up)
            for passage in sorted(passages, key=lambda each: self._failures[each.excerpt.observation_id]):
                if not self._stopped.is_set():
                    self._read(project, passage)
                    worked = True
        return worked

    def _read(self, project: str, passage: Awaiting) -> None:
        settings, excerpt, observation = self._settings, passage.excerpt, passage.observation
        summarise = (
            0 < settings.summarise_from_chars <= len(observation["text"])
            and not observation["text"][: excerpt.start].strip()
        )
        try:
            answer = Answer(excerpt, Findings())
            if settings.extract or summarise:
                answer = llm.ask(settings, excerpt, observation["role"], passage.known, summarise)
            event = answer_event(self._runtime.acceptor(), project, answer, observation["at"], BY_ENDPOINT)
        except (llm.UnusableAnswer, BadInput) as error:
            self._failures[excerpt.observation_id] += 1
            problem = str(error) if isinstance(error, llm.UnusableAnswer) else "its facts were invalid"
            raise llm.UnusableAnswer(problem) from None
        self._problem = None
        # Counted as a try as well, so that an answer which the graph refuses is not asked for without end.
        self._failures[excerpt.observation_id] += 1
        accepted = Accepted([event.id], [event])
        if not self._stopped.is_set() and not self._runtime.writer.submit(accepted, wait=True).applied:
            raise GraphUnavailable("The answer is queued.")
        del self._failures[excerpt.observation_id]


def start(runtime: Runtime, shift: Shift) -> None:
    settings = load(runtime.home, Llm)
    if not settings.url:
        return
    reader = Reader(runtime, settings, shift.over)
    shift.callback(reader.woken.set)
    shift.enlist(runtime.applier.listeners, reader.on_applied)
    shift.enlist(runtime.notice_sources, reader.notices)
    shift.spawn("language-model", reader.run)
