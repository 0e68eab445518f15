PYTHON ?= python3

.PHONY: lab

lab:
	@$(PYTHON) run_lab.py $(OPTIONS)

# For developers. The student edition stops above this line.
BIN = .venv/bin
TESTED = --quiet --constraint constraints.txt
PYTEST = $(BIN)/pytest --numprocesses auto --dist loadgroup

.PHONY: test quick types every-test

test: .venv/.installed-with-extras
	sh tests/system_packages.sh
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(MAKE) --jobs 2 types every-test

types: .venv/.installed-with-extras
	$(BIN)/mypy

every-test: .venv/.installed-with-extras
	MAKEFLAGS= $(PYTEST)

quick: .venv/.installed-with-extras
	$(PYTEST) -m "not slow"

.venv/.installed-with-extras: pyproject.toml constraints.txt
	$(PYTHON) run_lab.py --venv-only
	$(BIN)/python -m pip install $(TESTED) --no-deps --no-compile uv torch
	$(BIN)/uv pip install $(TESTED) --python $(BIN)/python --compile-bytecode --editable ".[test,baselines,cluster,site]"
	touch $@ .venv/.installed
