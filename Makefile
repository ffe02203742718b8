# Every target sets up its own environment, with the versions in requirements.lock.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := "$(BIN)/python" -m pip install --quiet --constraint requirements.lock

.PHONY: reports lab test lint bench lock

reports: $(VENV)/has-mrlab
	"$(BIN)/mrlab" report

lab: $(VENV)/has-mrlab
	"$(BIN)/jupyter" lab --ip 127.0.0.1

# Hadoop's tests share one cluster, so they run one at a time.
test: $(VENV)/has-test
	"$(BIN)/pytest" --numprocesses auto --maxprocesses 4 --dist loadgroup -m "not hadoop"
	"$(BIN)/pytest" -m hadoop

lint: $(VENV)/has-test
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"

bench: $(VENV)/has-bench
	"$(BIN)/python" -m benchmarks $(ARGS)

# Needs uv.
lock:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --no-header --no-annotate --quiet \
		--output-file requirements.lock

$(VENV)/has-mrlab: pyproject.toml requirements.lock
	$(PYTHON) -m venv "$(VENV)"
	$(INSTALL) --editable .
	touch "$@"

$(VENV)/has-%: $(VENV)/has-mrlab
	$(INSTALL) --editable ".[$*]"
	touch "$@"
