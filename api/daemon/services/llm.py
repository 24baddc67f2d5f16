"""Has the user's language model read what was observed, an exchange at a time. Writes never wait for it."""

import logging
import threading
from collections import Counter
from collections.abc import Sequence

from ....extractors.llm.model import NoAnswer, UnusableAnswer
from ....extractors.llm.reading import Turn, read
from ....graph.accept import Accepted, answer_event
from ....graph.outbox.append import now
from ....graph.queries.observations import project_names
from ....graph.queries.unread import Unread, exchanges_under_way, is_unread, next_unread
from ....graph.queries.view import shown_project
from ....graph.settings import load
from ....schema.errors import BadInput, GraphUnavailable
from ....schema.events import Event
from ....schema.model_findings import BY_ENDPOINT, Excerpt
from ....schema.rows import ObservationRow
from ....schema.settings import Llm
from ...runtime import Runtime
from ...switch import Switch
from ..language_model import model_of
from .service import Shift

_TRIES_PER_EXCHANGE = 3
_PAUSE_SECONDS = (1.0, 300.0)
_SECONDS_BETWEEN_LOOKS = 60
# A local model may have a small window. An agent has a large one, and few runs.
_ENDPOINT_CHARS, _AGENT_CHARS = 10_000, 60_000

log = logging.getLogger(__name__)


class Reader:
    """A passage awaits a model until an answer is recorded, so a failure or a restart loses nothing."""

    def __init__(self, runtime: Runtime, settings: Llm, stopped: threading.Event) -> None:
        self._runtime, self._settings, self._model = runtime, settings, model_of(runtime, settings, stopped)
        self._failures: Counter[str] = Counter()
        self._problem: str | None = None
        self._awaits_an_end = self._reading = False
        self.woken, self._stopped = threading.Event(), stopped

    def on_applied(self, events: Sequence[Event], recorded_at: int) -> None:
        if events[0].kind in ("observe", "read_imported"):
            self.woken.set()

    def is_busy(self) -> bool:
        return self._reading or (self._awaits_an_end and self._problem is None)

    def notices(self) -> list[str]:
        problem, name = self._problem, self._settings.agent_name or f"The model {self._settings.model}"
        return [f"{name} is not reading: {problem}. Check the [llm] settings."] if problem else []

    def run(self) -> None:
        pause = _PAUSE_SECONDS[0]
        while not self._stopped.is_set():
            self.woken.clear()
            least_pause = 0.0
            try:
                if not self._round():
                    self.woken.wait(_SECONDS_BETWEEN_LOOKS if self._awaits_an_end else None)
                pause = _PAUSE_SECONDS[0]
                continue
            except GraphUnavailable:
                pause = _PAUSE_SECONDS[0]
            except NoAnswer as error:
                self._problem, least_pause = str(error), error.pause_seconds
            except Exception:
                log.exception("Extraction by the language model failed, and will be tried again")
            finally:
                self._reading = False
            self._stopped.wait(max(pause, least_pause))
            pause = min(2 * pause, _PAUSE_SECONDS[1])

    def _round(self) -> bool:
        """One exchange of each project. False when none is ready."""
        graph, switch = self._runtime.graph, Switch(self._runtime.home)
        given_up = [each for each, count in self._failures.items() if count >= _TRIES_PER_EXCHANGE]
        most_chars = _AGENT_CHARS if self._settings.agent else _ENDPOINT_CHARS
        worked = self._awaits_an_end = False
        for project in project_names(graph):
            name = shown_project(project)
            if self._stopped.is_set() or not self._settings.may_read(name) or switch.refusal(name):
                continue
            under_way = exchanges_under_way(graph, project, now())
            self._awaits_an_end |= bool(under_way)
            if unread := next_unread(graph, project, [*given_up, *under_way], most_chars):
                worked = self._reading = True
                self._read(project, unread)
        return worked

    def _read(self, project: str, unread: Unread) -> None:
        turns = [self._turn(*each) for each in unread.passages]
        said_at = {observation["id"]: observation["at"] for observation, _ in unread.passages}
        try:
            events = [
                answer_event(self._runtime.acceptor(), project, each, said_at[each.excerpt.observation_id], BY_ENDPOINT)
                for each in (read(self._model, turns, unread.known, self._settings.extract) if turns else ())
            ]
        except (UnusableAnswer, BadInput) as error:
            self._failures[unread.id] += 1
            raise error if isinstance(error, UnusableAnswer) else UnusableAnswer("its facts were invalid") from None
        self._problem = None
        # Counted as a try as well, so that an answer which the graph refuses is not asked for without end.
        self._failures[unread.id] += 1
        if events and not self._stopped.is_set():
            if not self._runtime.writer.submit(Accepted([each.id for each in events], events), wait=True).applied:
                raise GraphUnavailable("The answer is queued.")
            del self._failures[unread.id]

    def _turn(self, observation: ObservationRow, excerpt: Excerpt) -> Turn:
        text, is_new = observation["text"], is_unread(observation, excerpt)
        is_long = 0 < self._settings.summarise_from_chars <= len(text)
        return Turn(excerpt, observation["role"], is_new, is_new and is_long and not text[: excerpt.start].strip())


def start(runtime: Runtime, shift: Shift) -> None:
    settings = load(runtime.home, Llm)
    if not (settings.url or settings.agent):
        return
    reader = Reader(runtime, settings, shift.over)
    shift.callback(reader.woken.set)
    shift.enlist(runtime.applier.listeners, reader.on_applied)
    shift.enlist(runtime.notice_sources, reader.notices)
    shift.enlist(runtime.reasons_to_stay_awake, reader.is_busy)
    shift.spawn("language-model", reader.run)
