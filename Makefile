# Every target makes the environment that it needs in .venv. Only Python 3.11 to 3.14 is required.
PYTHON ?= python3
# Tests spend much of their time waiting for a server. Each worker has its own.
WORKERS ?= 2
BIN := .venv/bin
RUN_FROM_TESTS := PYTHONPATH=tests $(BIN)/python -m
SPACY_MODEL := $(RUN_FROM_TESTS) maintain.spacy_model
# Facts, recall and outages first, then the rest that reads or writes the graph and needs no managed server.
ON_ANY_NEO4J := tests/extractors/facts $(addprefix tests/graph/,records queries recall fallback outbox apply \
	store/test_dialect.py store/test_hosted.py store/test_teams.py context curation links upkeep work \
	transfer/test_export.py)

# With it, every hook, command and daemon of an editable install would compile its modules anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-quick test-slow test-neo4j lint format bench soak fuzz hosts docs check-install jars clean

demo: .venv/installed
	@$(SPACY_MODEL)
	@$(BIN)/everwhen demo

test: lint
	@$(SPACY_MODEL)
	$(BIN)/everwhen fetch --allow-missing-models
	$(BIN)/python -m pytest -m "not slow" --numprocesses=$(WORKERS) --dist=loadfile --no-loadscope-reorder $(ARGS)

# The whole-system tests that `make test` leaves out.
test-slow: .venv/installed-dev
	@$(SPACY_MODEL)
	$(BIN)/everwhen fetch --allow-missing-models
	$(BIN)/python -m pytest -m slow --numprocesses=$(WORKERS) --dist=loadfile $(ARGS)

# The tests of facts, recall and outages, with Neo4j 5.26 or another NEO4J as the user's own server. Needs Maven.
test-neo4j: .venv/installed-dev
	@$(SPACY_MODEL)
	$(BIN)/everwhen fetch --allow-missing-models
	$(RUN_FROM_TESTS) maintain.other_neo4j $(or $(NEO4J),5.26.30) $(BIN)/python -m pytest -m "neo4j and not slow" $(or $(ARGS),$(ON_ANY_NEO4J))

# The tests that need no Neo4j.
test-quick: .venv/installed-dev
	@$(SPACY_MODEL)
	$(BIN)/everwhen fetch --allow-missing-models
	$(BIN)/python -m pytest -q -m "not neo4j" --numprocesses=$(WORKERS) --dist=loadfile $(ARGS)

lint: .venv/installed-dev build/typing/everwhen
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/python -m mypy -p everwhen

format: .venv/installed-dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

bench: .venv/installed-dev
	@$(SPACY_MODEL)
	$(RUN_FROM_TESTS) bench $(ARGS)

soak: .venv/installed-dev
	SOAK_ROUNDS=$(or $(ROUNDS),200) $(BIN)/python -m pytest tests/faults $(ARGS)

# Every parser for SECONDS each, or with ARGS=documents one family or parser. ARGS=--help lists them.
fuzz: .venv/installed-dev
	$(RUN_FROM_TESTS) fuzz --seconds $(or $(SECONDS),600) $(ARGS)

# Installs the real agents into build/hosts and runs each against a scripted model. ARGS=codex runs one. Needs Node 24.
hosts: .venv/installed-dev
	$(RUN_FROM_TESTS) maintain.hosts $(ARGS)

# Rewrites the generated pages. A test fails when they are out of date.
docs: .venv/installed-dev
	$(RUN_FROM_TESTS) maintain.generate_docs

# Installs a built wheel (or with ARGS=git, this repository's URL) into a new environment, and runs the demo there.
check-install: .venv/installed-dev
	@$(SPACY_MODEL)
	$(RUN_FROM_TESTS) maintain.check_install $(ARGS)

# Locks the jars of another Neo4j: make jars NEO4J=2026.08.1. Needs Maven.
jars:
	$(PYTHON) tests/maintain/lock_jars.py $(NEO4J)

clean:
	rm -rf .venv build dist *.egg-info .hypothesis .mypy_cache .pytest_cache .ruff_cache

.venv/created:
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 15) or sys.exit("everwhen needs Python 3.11 to 3.14. Try: make PYTHON=python3.13")'
	$(PYTHON) -m venv .venv
	@touch $@

.venv/installed: pyproject.toml | .venv/created
	$(BIN)/python -m pip install --disable-pip-version-check --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | .venv/created
	$(BIN)/python -m pip install --disable-pip-version-check --quiet --editable '.[dev]'
	@touch $@ .venv/installed

# mypy finds packages by folder name, and these four install under `everwhen`.
build/typing/everwhen:
	mkdir -p $@
	for package in schema extractors graph api; do ln -s ../../../$$package $@/$$package; done
