PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet
PINNED := --constraint constraints.txt

# The tests start Python hundreds of times, and uv leaves it to the first import to compile a module.
unexport PYTHONDONTWRITEBYTECODE
export OPENBLAS_NUM_THREADS := 1

.PHONY: demo serve test bytecode lint lowest

demo: .venv/installed
	$(BIN)/crowdcode demo $(ARGS)

serve: .venv/installed
	$(BIN)/crowdcode serve $(ARGS)

# Three processes even on two cores, since many tests wait for a server or a browser.
test: .venv/installed-tools
	$(BIN)/pytest --numprocesses=3 --dist=worksteal $(ARGS)

# In a new checkout, each of those processes would compile every module for itself.
bytecode: .venv/installed-tools
	$(BIN)/pytest --collect-only -qqq

lint: .venv/installed-tools
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The lowest versions that pyproject.toml allows run the demo, and a real server under the manual's main examples.
lowest: .venv/installed-tools
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-lowest
	$(INSTALL) --python .venv-lowest --resolution lowest-direct --editable .
	$(INSTALL) --python .venv-lowest $(PINNED) hypothesis pytest
	.venv-lowest/bin/crowdcode demo --exit
	.venv-lowest/bin/pytest --quiet --disable-warnings tests/test_docs.py -k 'client.python or jobs.sh'

$(BIN)/uv:
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet $(PINNED) uv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --python .venv $(PINNED) --editable .
	touch $@

.venv/installed-tools: .venv/installed
	$(INSTALL) --python .venv $(PINNED) --editable '.[lint,test]'
	touch $@
