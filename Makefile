PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
OLDEST := .venv-oldest
PYTEST := pytest -n auto --dist worksteal -q -rfEs

.PHONY: run test test-all test-oldest lint docs bench reproduce verdicts benchmark

run: $(VENV)/.core
	@$(BIN)/mlexp run configs/quickstart.yaml

test: $(VENV)/.test
	$(BIN)/$(PYTEST) -m "not slow" $(TESTS)

test-all: $(VENV)/.test
	$(BIN)/$(PYTEST) $(TESTS)

# The lowest versions that pyproject.toml allows. They have wheels for Python 3.11 and 3.12.
# Two versions of numba would overwrite each other's cache.
test-oldest: export NUMBA_CACHE_DIR := $(abspath $(OLDEST))/kernels
test-oldest: $(OLDEST)/.test
	$(OLDEST)/bin/mlexp run configs/quickstart.yaml --set protocol.cv=2 --out $$(mktemp -d $(OLDEST)/run.XXXX)
	$(OLDEST)/bin/$(PYTEST) $(TESTS)

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.docs
	$(BIN)/mkdocs build --strict

bench: $(VENV)/.core
	@$(BIN)/python -m benchmarks $(ONLY)

reproduce: $(VENV)/.core
	@$(BIN)/python -m benchmarks.reproduce

verdicts: $(VENV)/.core
	@$(BIN)/python -m benchmarks.verdicts

benchmark: $(VENV)/.benchmark
	@$(BIN)/python -m benchmarks.leaderboard

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.core: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e .
	@touch $@

$(VENV)/.test $(VENV)/.lint $(VENV)/.benchmark $(VENV)/.docs: $(VENV)/.%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e '.[$*]'
	@touch $@ $(VENV)/.core

# pip cannot resolve to the lowest versions. UV_NATIVE_TLS has uv trust the system's certificates.
$(OLDEST)/.test: pyproject.toml
	$(PYTHON) -m venv --clear $(OLDEST)
	$(OLDEST)/bin/pip install -q uv
	UV_NATIVE_TLS=1 $(OLDEST)/bin/uv pip install -q --python $(OLDEST)/bin/python \
		--resolution lowest-direct -e '.[test]'
	@touch $@
