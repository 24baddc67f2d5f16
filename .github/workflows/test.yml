name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

env:
  EVERWHEN_CACHE: ${{ github.workspace }}/build/cache

jobs:
  tests:
    name: tests on testcontainers, Python ${{ matrix.python }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - uses: actions/cache@v4
        with:
          path: build/cache
          key: cache-${{ hashFiles('graph/server/jars.txt', 'schema/settings.py') }}
      - run: make test test-slow
        env:
          TEST_NEO4J: container

  smoke:
    name: wheel and demo on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install build
      - run: python tests/maintain/check_install.py

  compose:
    name: docker compose
    runs-on: ubuntu-latest
    timeout-minutes: 30
    defaults:
      run:
        working-directory: docker
    steps:
      - uses: actions/checkout@v4
      - run: echo "EVERWHEN_NEO4J_PASSWORD=$(openssl rand -hex 16)" > .env
      - run: docker compose up --build --wait
      - run: docker compose exec -T everwhen everwhen remember "The build runs in a container" --project smoke
      - run: docker compose exec -T everwhen everwhen recall "where does the build run" --project smoke | grep container
      - if: failure()
        run: docker compose logs
