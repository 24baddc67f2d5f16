"""Short conversations, and reading back how they were cut."""

from .sites import settle

RETRIES = [
    "How should the payment client retry failed webhook deliveries?",
    "I can retry webhook deliveries with exponential backoff, or at a fixed interval in src/retry.py. Which one?",
    "the first",
    "Failed webhook deliveries now retry with exponential backoff, five times at most.",
]
COLOURS = [
    "Give the marketing homepage a darker colour palette and a larger serif headline font.",
    "The homepage palette is navy and charcoal now, and the headline font is a larger serif in web/theme.css.",
]
RETRIES_AGAIN = [
    "Failed webhook deliveries of the payment client should retry eight times with exponential backoff.",
    "The payment client now retries failed webhook deliveries eight times, with exponential backoff.",
]


def turns(texts, session="s", day="2026-03-01"):
    """The user and the assistant speak in turn, a minute apart."""
    return [
        {
            "text": text,
            "role": ("USER", "ASSISTANT")[minute % 2],
            "session": session,
            "key": f"{session}:{minute}",
            "at": f"{day}T10:{minute:02}:00Z",
        }
        for minute, text in enumerate(texts)
    ]


def exchanges(memory, fields="id", **arguments):
    """Oldest first."""
    return memory.read("exchanges", f"nodes {{ {fields} }}", **arguments)["nodes"][::-1]


def cuts(memory, **arguments):
    found = exchanges(memory, "observations { text }", **arguments)
    return [[turn["text"] for turn in exchange["observations"]] for exchange in found]


def settled(memory):
    settle(memory.client)
    return memory
