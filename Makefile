PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# Without bytecode on disk, every process that the tests start compiles its imports again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: sample dev test lint pytest installs

sample: $(VENV)/.base
	$(BIN)/kernle emotion detect --input data/sample.csv

dev: $(VENV)/.dev

test: dev
	$(MAKE) --no-print-directory --jobs 2 lint pytest

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Idle maths threads spin, which starves the other test process.
pytest: dev
	OMP_WAIT_POLICY=passive OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile \
		--no-loadscope-reorder --durations 10

installs: dev
	PATH="$(abspath $(BIN)):$$PATH" .ci/installs $(PYTHONS)

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

# uv is several times quicker, but only pip's settings can choose a CPU build of torch.
$(VENV)/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --no-compile torch==2.13.0 "uv>=0.13"
	echo torch > $(VENV)/left-to-pip.txt
	$(BIN)/uv pip install --quiet --python $(BIN)/python --excludes $(VENV)/left-to-pip.txt \
		--editable ".[torch,analysis,dask,langgraph,mcp,dev]"
	touch $@ $(VENV)/.base
