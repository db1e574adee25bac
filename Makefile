PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo serve test lint

demo: .venv/installed
	$(BIN)/crowdcode demo $(ARGS)

serve: .venv/installed
	$(BIN)/crowdcode serve $(ARGS)

test: .venv/installed-test
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses=auto --maxprocesses=4 $(ARGS)

lint: .venv/installed-lint
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/installed-%: .venv/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[$*]'
	touch $@
