PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint clean

demo: $(VENV)/installed
	$(BIN)/outplay show examples/chomp.py
	$(BIN)/outplay check examples/chomp.py
	$(BIN)/outplay solve examples/chomp.py
	$(BIN)/outplay bench examples/chomp.py
	$(BIN)/outplay show connect4 --position 4444433333
	$(BIN)/outplay solve connect4 --position 4444433333
	$(BIN)/outplay analyze othello --moves "d3 c5"
	@echo "Now try: $(BIN)/outplay play connect4"

test: $(VENV)/installed-for-tests
	$(BIN)/python -m pytest -n 2 --dist worksteal -rfEs

lint: $(VENV)/installed-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

clean:
	rm -rf $(VENV) .hypothesis .mypy_cache .pytest_cache .ruff_cache

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Outplay needs Python 3.11 or later; name one, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/installed-for-tests: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[test]"
	@touch $@ $(VENV)/installed
