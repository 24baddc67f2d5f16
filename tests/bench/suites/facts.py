"""Point-in-time and path queries as a graph with one hub grows tenfold, and a write to a very long slot."""

import random
from functools import partial
from itertools import cycle
from statistics import median

from everwhen.schema.drafts import FactDraft
from everwhen.schema.times import DAY, format_instant

from ..harness import batched, median_ms, milliseconds, trivial_cypher_ms

LOOKUP = """query($subject: String!, $asOf: AsOf) {
  facts(project: "facts", subject: $subject, predicate: "owner", asOf: $asOf) { nodes { id object { name } } } }"""
HUB = """query($asOf: AsOf) {
  facts(project: "facts", subject: "hub", asOf: $asOf, first: 20) { nodes { id object { name } } } }"""
PATHS = """query($source: String!, $target: String!, $asOf: AsOf) {
  paths(project: "facts", from: $source, to: $target, maxHops: 3, asOf: $asOf) { facts { id } } }"""
START = 18_000 * DAY
FACTS_PER_SERVICE = 10


def facts_of(service: int) -> list[FactDraft]:
    """One link from the hub, three successive owners, and six calls to earlier services."""
    rng, name = random.Random(service), f"service-{service}"
    owners = [
        FactDraft(
            subject=name,
            predicate="owner",
            object=f"team-{service}-{turn}",
            exclusive=True,
            valid_from=START + turn * 100 * DAY,
        )
        for turn in range(3)
    ]
    called = [f"service-{rng.randrange(service)}" if service > 6 else f"library-{n}" for n in range(6)]
    calls = [FactDraft(subject=name, predicate="calls", object=other, valid_from=START) for other in called]
    return [FactDraft(subject="hub", predicate="hosts", object=name, valid_from=START), *owners, *calls]


def timings(client, services: int) -> dict[str, float]:
    rng = random.Random(0)
    pairs = cycle([rng.sample(range(services), 2) for _ in range(100)])
    as_of = {"validAt": format_instant(START + 150 * DAY)}

    def lookup():
        service = next(pairs)[0]
        (fact,) = client.execute(LOOKUP, subject=f"service-{service}", asOf=as_of)["facts"]["nodes"]
        assert fact["object"]["name"] == f"team-{service}-1"

    def hub():
        assert len(client.execute(HUB, asOf=as_of)["facts"]["nodes"]) == 20

    def path():
        one, other = next(pairs)
        assert client.execute(PATHS, source=f"team-{one}-1", target=f"service-{other}", asOf=as_of)["paths"]

    calls = {
        "point-in-time lookup": lookup,
        "point-in-time page of the hub": hub,
        "three-hop path through the hub": path,
    }
    return {name: median_ms(call, runs=100, warm_up=200) for name, call in calls.items()}


def long_slot(bench, client) -> None:
    def draft(subject, number):
        return FactDraft(subject=subject, predicate="version", value=str(number), valid_from=START + number * DAY)

    client.remember("facts", [draft("long", number) for number in range(1_000)])
    long, short = (
        [milliseconds(partial(client.remember, "facts", [draft(name, 1_000 + n)])) for n in range(9)]
        for name in ("long", "short")
    )
    before = client.remember("facts", [draft("short", 2_000)]).recorded_at
    client.remember("facts", [draft("long", 2_000)])
    changed = client.execute(
        'query($since: DateTime!) { changes(project: "facts", since: $since) { nodes { kind } } }', since=before
    )
    bench.report("facts changed by one more write to a slot of 1,000", len(changed["changes"]["nodes"]), at_most=2)
    bench.report("that write / one to a short slot", median(long) / median(short), "x", f"{median(long):.0f} ms")


def run(bench) -> None:
    sizes = (200, 2_000) if bench.quick else (10_000, 100_000)
    # These reads use no vectors, and embedding would take most of the time.
    with bench.private_home("facts", {"embedding": {"enabled": False}}) as home:
        client, loaded, measured = home.up().client, 0, []
        for size in sizes:
            services = size // FACTS_PER_SERVICE
            for batch in batched(fact for service in range(loaded, services) for fact in facts_of(service)):
                client.remember("facts", batch, wait=False, bulk=True)
            client.wait_until_applied()
            loaded = services
            measured.append(timings(client, services))
        trivial = trivial_cypher_ms(client)
        for name, large in measured[1].items():
            sample = f"{large:.1f} ms at {sizes[1]:,} facts; trivial {trivial:.1f} ms"
            bench.report(f"{name} / trivial Cypher", large / trivial, "x", sample, at_most=10)
            bench.report(f"{name} / at {sizes[0]:,} facts", large / measured[0][name], "x", at_most=2)
        long_slot(bench, client)
