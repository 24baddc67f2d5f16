"""Whether export and import run in flat memory: their peaks at two sizes, ten times apart."""

import subprocess
import time

import psutil

from everwhen.schema.drafts import ObservationDraft
from support.homes import program

from ..harness import batched


def peaks_mb(home, *arguments) -> tuple[float, float]:
    """The most that the command and the daemon held while it ran."""
    peaks = [0, 0]
    with subprocess.Popen(
        [program("everwhen"), *map(str, arguments)], env=home.env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as command:
        watched = [psutil.Process(command.pid), psutil.Process(home.pid)]
        while command.poll() is None:
            peaks = [max(peak, process.memory_info().rss) for peak, process in zip(peaks, watched, strict=True)]
            time.sleep(0.02)
    assert command.returncode == 0, arguments
    return peaks[0] / 2**20, peaks[1] / 2**20


def run(bench) -> None:
    sizes = (200, 2_000) if bench.quick else (10_000, 100_000)
    # Vectors are not exported, and making them would take most of the time.
    with bench.private_home("transfer", {"embedding": {"enabled": False}}) as home:
        client, peaks = home.up().client, []
        for size in sizes:
            project, file = f"size-{size}", home.folder / f"{size}.jsonl"
            drafts = (
                ObservationDraft(
                    f"step {n} of the run went as it should, and took {n % 97} ms", session=str(n // 100), extract=False
                )
                for n in range(size)
            )
            for batch in batched(drafts):
                client.observe(project, batch, bulk=True)
            client.wait_until_applied()
            peaks.append(
                peaks_mb(home, "export", file, "-p", project) + peaks_mb(home, "import", file, "-p", f"{project}-copy")
            )
            counts = {each["name"]: each["observations"] for each in home.json("projects")}
            assert counts[f"{project}-copy"] == size
        names = (f"{step}: peak of the {process}" for step in ("export", "import") for process in ("command", "daemon"))
        for name, small, large in zip(names, *peaks, strict=True):
            bench.report(
                f"{name} at {sizes[1]:,} / at {sizes[0]:,}", large / small, "x", f"{large:.0f} MB", at_most=1.25
            )
