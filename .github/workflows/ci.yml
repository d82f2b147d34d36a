name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install Weka, which needs root
        run: sudo apt-get update && sudo apt-get install -y --no-install-recommends weka
      - name: Fetch the public datasets
        run: pip install . && mlexp fetch --all
        env:
          MLEXP_DATA: ${{ runner.temp }}/datasets
      - run: bash .ci/run
        env:
          MLEXP_MIRROR: ${{ runner.temp }}/datasets

  quick:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install -e ".[test]"
      - run: pytest -n auto --dist worksteal -q -m "not slow"
        env:
          # Lets the tests skip that need the public datasets or a heavy extra.
          CI: ""
