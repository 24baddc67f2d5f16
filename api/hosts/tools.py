"""Which of our MCP tools a host is told to treat specially. Hooks import this: keep it light."""

# Those that only read, and `remember`, whose writes can all be undone. `graphql` can erase.
ALLOWED = ("context", "get", "graph", "recall", "remember", "stats")
# A host that hides tools behind a search keeps these in the model's view.
ALWAYS_LOADED = ("context", "get", "recall", "remember")
