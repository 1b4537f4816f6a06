PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP_INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check

.PHONY: install demo test lint wheel-demo

install: $(VENV)/installed

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed. Try: make PYTHON=python3.12")'
	@$(PYTHON) -m venv $(VENV)

$(VENV)/runnable: setup.cfg pyproject.toml | $(BIN)/pip
	@echo "Installing eventa-search in $(VENV). The first time, this downloads several GB."
	@$(PIP_INSTALL) --editable .
	@touch $@

$(VENV)/installed: setup.cfg pyproject.toml | $(BIN)/pip
	@echo "Installing eventa-search and its development tools in $(VENV)."
	@$(PIP_INSTALL) --editable '.[dev]'
	@touch $(VENV)/runnable $@

demo: $(VENV)/runnable
	@$(BIN)/eventa-search demo

# The workers share the cores, so their idle threads must not spin.
test: install
	OMP_WAIT_POLICY=PASSIVE $(BIN)/pytest --numprocesses logical --maxprocesses 4 --dist loadgroup

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# An editable install would hide a file that the wheel lacks. A mirror of the hub may lack SigLIP.
wheel-demo: install
	rm -rf build dist
	$(BIN)/python -m build --wheel
	$(BIN)/pip install --no-deps --target build/installed dist/*.whl
	diff -r eventa_search/server/static build/installed/eventa_search/server/static
	cd dist && PYTHONPATH=$(CURDIR)/build/installed $(abspath $(BIN))/python -m eventa_search demo --no-strict
