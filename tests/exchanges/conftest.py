from support.memory import memory  # noqa: F401
