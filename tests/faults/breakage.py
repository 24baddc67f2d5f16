"""Ways to break two homes and the Neo4j that the first one runs. Each block is the time for which it is broken."""

import contextlib
import sys
from collections.abc import Iterator
from dataclasses import dataclass

import psutil

from support.homes import ScratchHome
from support.sites import Site
from support.waiting import wait_for


@dataclass
class Team:
    owner: ScratchHome
    # It uses the owner's Neo4j, through a proxy.
    guest: Site

    def neo4j(self) -> psutil.Process:
        return psutil.Process(wait_for(lambda: self.owner.neo4j_pid, what="Neo4j's process"))


@contextlib.contextmanager
def _killed(home: ScratchHome) -> Iterator[None]:
    psutil.Process(home.pid).kill()
    yield
    wait_for(lambda: home.pid is None, what="the daemon's end")
    home.cli("sync", "status")


def kill_daemon(team: Team):
    return _killed(team.owner)


def kill_other_daemon(team: Team):
    return _killed(team.guest)


@contextlib.contextmanager
def kill_neo4j(team: Team) -> Iterator[None]:
    team.neo4j().kill()
    yield


@contextlib.contextmanager
def freeze_neo4j(team: Team) -> Iterator[None]:
    server = team.neo4j()
    server.suspend()
    try:
        yield
    finally:
        with contextlib.suppress(psutil.NoSuchProcess):  # A daemon that starts meanwhile replaces it.
            server.resume()


@contextlib.contextmanager
def lose_commit_replies(team: Team) -> Iterator[None]:
    team.guest.proxy.lose_commit_replies(3)
    yield
    team.guest.proxy.heal()


@contextlib.contextmanager
def partition(team: Team) -> Iterator[None]:
    team.guest.proxy.freeze()
    yield
    team.guest.proxy.cut()
    team.guest.proxy.heal()


@contextlib.contextmanager
def _no_room(processes: list[psutil.Process]) -> Iterator[None]:
    """A file-size limit fails every write of these processes, as a full disk would, and harms nobody else."""
    usual = psutil.Process().rlimit(psutil.RLIMIT_FSIZE)
    for process in processes:
        process.rlimit(psutil.RLIMIT_FSIZE, (0, usual[1]))
    try:
        yield
    finally:
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.rlimit(psutil.RLIMIT_FSIZE, usual)
                for child in process.children(recursive=True):
                    child.rlimit(psutil.RLIMIT_FSIZE, usual)


def fill_outbox_disk(team: Team):
    return _no_room([psutil.Process(team.guest.pid)])


def fill_whole_disk(team: Team):
    return _no_room([psutil.Process(team.owner.pid), team.neo4j()])


FAULTS = [kill_daemon, kill_other_daemon, kill_neo4j, freeze_neo4j, lose_commit_replies, partition]
if sys.platform == "linux":
    FAULTS += [fill_outbox_disk, fill_whole_disk]
