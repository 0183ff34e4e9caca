# Each target sets up all that it needs. To choose an interpreter: make install PYTHON=/path/to/python
PYTHON ?= python3 python3.14 python3.13 python3.12 python3.11 python
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
COMPILE := $(BIN)/uv pip compile pyproject.toml --universal --python-version 3.11 --generate-hashes \
	--no-strip-extras --no-config --system-certs --quiet --custom-compile-command 'make lock'
READY := .venv/.installed
PAGES := $(BIN)/python scripts/pages.py
BENCHMARKS := accuracy gateway peers scale startup soak chart hook mcp drift diagnosis telemetry cases retrieval knowledge indexing recall worker snapshots replay recovery frozen_recovery evaluation intervals console cluster

.PHONY: help install pages demo test lint test-console test-clients test-packaging test-cluster test-faults fuzz bench images push kind-up generate pins lock
.NOTPARALLEL:

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-15s %s\n", $$1, $$2 }' Makefile

install: $(READY) ## Put agentguard and agentguard-hook in .venv/bin
	@$(PAGES) build || echo "warning: the console and reports need their pages, which were not built." \
		"All else works. To try again: make pages" >&2

pages: $(READY) ## Build the console's pages
	@$(PAGES) types build

demo: $(READY) ## Watch a scripted agent meet the guard
	$(BIN)/agentguard demo

test: install ## Run the tests, on a real Postgres
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

lint: $(READY) ## Check style, types and layers
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(PAGES) types lint

test-console: $(READY) pages ## Drive the console and the report in a real Chromium
	$(BIN)/pytest -m browser tests/console/browser

test-clients: $(READY) ## Run the real Claude Code, Codex and Gemini CLI under the guard
	$(BIN)/pytest -m clients

test-packaging: $(READY) ## Install a wheel and a git URL outside the checkout, and run the demo
	$(BIN)/pytest -m packaging

test-cluster: $(READY) ## Build the images, install the chart on a real cluster, and test it there
	scripts/cluster/test.sh

test-faults: $(READY) ## Check the promises under a short campaign of faults, and see the checker fail
	$(BIN)/pytest -m faults tests/faults

fuzz: $(READY) ## Fuzz the readers and the console's API, briefly; FUZZ='--seconds 60 shell' goes on longer
	PYTHONHASHSEED=0 $(BIN)/python -m tests.fuzz $(FUZZ)
	$(BIN)/pytest -m fuzz tests/fuzz

bench: $(READY) pages ## Measure accuracy and speed
	@status=0; for name in $(BENCHMARKS); do \
		if [ $$name = cluster ]; then python="scripts/cluster/dev.sh run python"; else python=$(BIN)/python; fi; \
		$$python -m benchmarks.$$name || status=1; \
	done; exit $$status

images: pages ## Build the chart's images, with docker, podman or buildah
	@scripts/images.sh build

push: ## Publish them: make images push REGISTRY=registry.example.com/team
	@scripts/images.sh push

kind-up: pages ## Build the images, and install the chart on a kind cluster
	@scripts/kind-up.sh

generate: $(READY) ## Write the generated files again
	$(BIN)/python scripts/generate.py

pins: $(READY) ## Record this release's surface and stored formats, which later releases must keep
	$(BIN)/python -m tests.compatibility.record $(if $(REPLACE),--replace)

lock: $(READY) ## Bring the lock files in line with pyproject.toml; UPGRADE=1 also moves the pins
	$(COMPILE) --all-extras --group dev $(if $(UPGRADE),--upgrade) --output-file requirements.lock
	$(COMPILE) --extra cluster --constraints requirements.lock --no-annotate --output-file requirements-images.lock \
		--no-emit-package py-rattler # only a laptop fetches Postgres

$(READY): requirements.lock pyproject.toml
	@$(BIN)/python -m pip --version >/dev/null 2>&1 || { \
		for python in $(PYTHON) ''; do \
			"$$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break; \
		done; \
		test -n "$$python" || { \
			echo "error: AgentGuard needs Python 3.11 or newer, and none of these is: $(PYTHON)." \
				"Install one, or name it: make install PYTHON=/path/to/python" >&2; exit 1; }; \
		"$$python" -m venv .venv || { \
			echo "error: $$python cannot create .venv. On Debian and Ubuntu, install python3-venv." >&2; exit 1; }; \
	}
	@echo "Installing the locked dependencies in .venv..."
	@$(PIP) --require-hashes --no-deps --requirement requirements.lock
	@$(PIP) --no-deps --no-build-isolation --editable .
	@$(BIN)/python -m compileall -q src # or PYTHONDONTWRITEBYTECODE would have every start compile it
	@touch $@
	@echo "Installed $(BIN)/agentguard and $(BIN)/agentguard-hook"
