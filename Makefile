# Every target sets up what it needs. Choose another interpreter with `make chat PYTHON=python3.12`.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := -m pip install --quiet --disable-pip-version-check

.PHONY: chat test lint local classifier constraints

chat: .venv/.app
	$(BIN)/verus-agent chat $(ARGS)

test: .venv/.test
	$(BIN)/python -m pytest $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# llama.cpp, for models on this machine. This one needs a compiler.
local: .venv/.local

classifier:
	test -d .venv-train || $(PYTHON) -m venv .venv-train
	.venv-train/bin/python $(INSTALL) -r classifiers/requirements.txt
	PYTHONPATH=. .venv-train/bin/python classifiers/train.py

# Pins the newest versions that pyproject.toml allows, for every platform.
constraints: .venv/.app
	$(BIN)/python $(INSTALL) uv
	$(BIN)/uv pip compile pyproject.toml --quiet --all-extras --universal --upgrade --python-version 3.11 \
		--no-header --no-annotate --output-file constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info[:2] <= (3, 13) else \
		"verus-agent needs Python 3.11 to 3.13. Name one with: make PYTHON=python3.13")'
	$(PYTHON) -m venv .venv

.venv/.app: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv; the first time takes a minute or two."
	$(BIN)/python $(INSTALL) -c constraints.txt -e .
	@touch $@

# An extra of pyproject.toml.
.venv/.%: .venv/.app
	$(BIN)/python $(INSTALL) -c constraints.txt -e '.[$*]'
	@touch $@
