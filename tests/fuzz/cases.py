"""One numbered case of one parser: always the same input, and what went wrong with it."""

import signal
import tempfile
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random

from everwhen.schema.errors import EverwhenError

from .mutations import Mutator
from .parsers import PARSERS
from .samples import Sample

# Of the processor, so that a busy machine makes no finding.
HANG_SECONDS = 10


class Hang(BaseException):
    pass


@contextmanager
def no_hang() -> Iterator[None]:
    def interrupt(*_: object) -> None:
        raise Hang

    before = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, HANG_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def case(name: str, number: int, long_share: float) -> Sample:
    """`long_share` of all cases repeat some part to a great length."""
    parser, random = PARSERS[name], Random(f"{name} {number}")
    sample = dict(random.choice(parser.samples))
    file = random.choice(list(sample))
    sample[file] = Mutator(random, parser.words, long_share).file(file, sample[file])
    return sample


def finding(name: str, sample: Sample) -> str | None:
    """None if it was read, or refused with an error of our own. Otherwise the error, and our last line before it."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            with no_hang():
                PARSERS[name].read(sample, Path(folder))
        except EverwhenError:
            pass
        except (Exception, Hang) as error:
            frames = traceback.extract_tb(error.__traceback__)
            last = ([frame for frame in frames if "/everwhen/" in frame.filename] or frames)[-1]
            return f"{type(error).__name__} at {last.filename.rpartition('/everwhen/')[2]}:{last.lineno}"
    return None
