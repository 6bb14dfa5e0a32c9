# Every target sets up what it needs, inside this folder: uv, Python 3.10, the locked packages.
# The encoder (23 MB) goes to the Hugging Face cache when it is first used.

export RASA_TELEMETRY_ENABLED ?= false

BIN := .venv/bin
INSTALLED := .venv/.installed
UV := $(shell uv --version >/dev/null 2>&1 && echo uv || echo .tools/bin/uv)
OWN_UV := $(filter .tools/%,$(UV))

.PHONY: chat test check setup lock

chat: setup ## Talk to the example bot
	@$(BIN)/rasa-topid chat

test: setup ## Run the tests
	@$(BIN)/pytest

check: setup ## Lint, format, types and the layers of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: $(INSTALLED) ## Only set up

lock: | $(OWN_UV) ## Bring requirements.lock in line with pyproject.toml
	$(UV) pip compile --quiet pyproject.toml --extra dev --universal --python-version 3.10 \
		--no-header --no-annotate --output-file requirements.lock

# Without compiled bytecode, Rasa's first import takes twice as long.
$(INSTALLED): pyproject.toml requirements.lock | $(BIN)/python
	@echo "Installing packages. The first time, this takes a few minutes..."
	@$(UV) pip install --quiet --python $(BIN)/python --compile-bytecode --no-deps -r requirements.lock -e .
	@touch $@

$(BIN)/python: | $(OWN_UV)
	@echo "Setting up Python 3.10..."
	@$(UV) venv --quiet --allow-existing --python 3.10 .venv

# From another folder, since pyenv would obey .python-version even if it has no Python 3.10.
.tools/bin/uv:
	@echo "Installing uv into .tools..."
	@(cd / && python3 -m pip install --quiet --target "$(CURDIR)/.tools" uv) || \
		(curl -LsSf https://astral.sh/uv/install.sh | UV_UNMANAGED_INSTALL="$(CURDIR)/.tools/bin" sh)
	@$@ --version
