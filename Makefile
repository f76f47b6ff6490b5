PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint test-ros paper regret bench

run: .venv/has-product
	$(BIN)/robot-gb launch house

# With worksteal each worker starts on other folders, so that they seldom compile the same kernel.
# They fill the cores already, so more threads would only spin.
# Much of the time is compiling, so the tests' kernels are less optimised, and kept apart.
test: .venv/has-test
	OPENBLAS_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= NUMBA_OPT=1 NUMBA_CACHE_DIR=$(CURDIR)/.venv/kernels \
		$(BIN)/pytest -q -ra -n auto --maxprocesses 4 --dist worksteal

lint: .venv/has-test .venv/has-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

test-ros:
	PYTHON=$(PYTHON) tests/ros/run

paper: .venv/has-fetch
	$(BIN)/python benchmarks/paper.py

regret: .venv/has-regret
	$(BIN)/python benchmarks/regret.py
	$(BIN)/python benchmarks/cleaning.py
	$(BIN)/python benchmarks/shifts.py
	$(BIN)/python benchmarks/tracking.py
	$(BIN)/python benchmarks/planning.py

bench: .venv/has-all .venv-peers/has-peers .venv-0.2.0/has-product
	$(BIN)/python benchmarks/bench.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-product: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@

.venv-peers/has-peers:
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet minigrid ir-sim
	touch $@

# The release that the benchmarks take as a second yardstick.
.venv-0.2.0/has-product:
	$(PYTHON) -m venv .venv-0.2.0
	git archive --prefix robot-gb/ --output .venv-0.2.0/source.tar bdf6faa
	.venv-0.2.0/bin/python -m pip install --quiet '.venv-0.2.0/source.tar[gym]'
	touch $@
