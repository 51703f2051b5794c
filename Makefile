PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: sample test

sample: $(VENV)/.base
	$(BIN)/kernle emotion detect --input data/sample.csv

test: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses 2 --dist loadfile

$(VENV)/.base: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.dev: $(VENV)/.base
	$(BIN)/pip install --quiet --no-compile torch==2.13.0 --editable ".[torch,analysis,dask,mcp,dev]"
	touch $@
