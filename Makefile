PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready

.PHONY: run serve test lint benchmark

run: $(READY)  ## train, test, grade and save a cab; pass flags as ARGS="--seed 1"
	$(BIN)/smartcab train $(ARGS)

serve: $(READY)
	$(BIN)/smartcab serve $(ARGS)

test: $(READY)
	$(BIN)/pytest -n auto --maxprocesses 4 $(ARGS)

lint: $(READY)
	$(BIN)/pip install --quiet -r .ci/requirements.txt
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright

benchmark: $(READY)
	$(BIN)/python benchmarks/run.py $(ARGS)

$(READY): requirements.txt pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --disable-pip-version-check -r requirements.txt
	touch $@
