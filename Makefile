# Every target sets up what it needs, inside this folder: uv, Python 3.10, the locked packages.

export RASA_TELEMETRY_ENABLED ?= false

BIN := .venv/bin
INSTALLED := .venv/.installed
UV := $(shell uv --version >/dev/null 2>&1 && echo uv || echo .tools/bin/uv)
OWN_UV := $(filter .tools/%,$(UV))

CORE_TESTS := tests --ignore tests/channels --ignore tests/tooling
FLOOR_TESTS := tests/test_installed.py tests/test_encoder.py tests/entities

# Takes the Python, which versions to install, and the tests. pyenv offers only the Python that it is told of.
define test_without_rasa
	PYENV_VERSION=$(1) $(UV) venv --quiet --clear --python $(1) .tools/$@
	$(UV) pip install --quiet --python .tools/$@ --resolution $(2) --compile-bytecode -e ".[test]"
	.tools/$@/bin/python -m pytest -p tests.without_rasa $(3)
endef

.PHONY: chat test test-newest test-floors check setup lock

chat: setup ## Talk to the example bot
	@$(BIN)/rasa-topid chat

test: setup ## Run the tests
	@$(BIN)/pytest

test-newest: | $(OWN_UV) ## Run the tests that need no Rasa, on the newest Python and packages
	$(call test_without_rasa,3.13,highest,$(CORE_TESTS))

test-floors: | $(OWN_UV) ## Try the lowest versions that pyproject.toml allows
	$(call test_without_rasa,3.11,lowest-direct,$(FLOOR_TESTS))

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
