PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench

run: .venv/runs
	$(BIN)/python app.py

test: lint
	command -v chromium || $(BIN)/playwright install --with-deps chromium
	$(BIN)/pytest

lint: .venv/tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/biome ci

# make bench CASES="FOLDER ...", each with photos/ and masks/
bench: .venv/benchmarks
	$(BIN)/python -m benchmarks.peers $(CASES)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/runs: requirements.txt | $(BIN)/python
	$(BIN)/pip install --editable .
	touch $@

.venv/tests: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install --editable '.[dev]'
	touch $@

.venv/benchmarks: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install --editable '.[bench]'
	touch $@
