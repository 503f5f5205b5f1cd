# Each target sets up what it needs in .venv. All that must be there is Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
PROGRAMS ?= 10000
RUNS ?= 1

.PHONY: verify verify-full test lint bench differential lock clean

# The claims of every game, or of one: make verify GAME=dots
verify: $(READY)
	$(BIN)/ruleproof verify $(GAME) --require proved

# Also the claims that are marked slow, and the theorems of Dots and Boxes at 11×11.
THEOREMS = $(shell awk '/^@theorem/ {due = 1} due && /^def / {sub(/[^a-z0-9_].*/, "", $$2); print $$2; due = 0}' proofs/dots.py)
verify-full: $(READY)
	$(BIN)/ruleproof verify $(GAME) --require proved --full
ifneq ($(filter dots,$(or $(GAME),dots)),)
	$(BIN)/ruleproof prove $(addprefix dots::,$(THEOREMS)) --set width=11 --set height=11 --require proved --timeout 1200
endif

test: $(READY)
	$(BIN)/pytest -q -n auto

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The server with 50 games at once, and 2,000 claims against 200.
# Then beside SPIN and python-chess; the median of RUNS. It needs spin and gcc.
bench: $(READY)
	$(BIN)/python -m benchmarks.serving
	$(BIN)/python -m benchmarks.scaling
	$(BIN)/python -m benchmarks $(RUNS)

# CPython, the terms, Z3 and native code on random programs.
differential: $(READY)
	$(BIN)/python -m tests.differential.compare $(PROGRAMS)

# Pin the newest versions that pyproject.toml allows.
lock:
	rm -rf .venv
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -e '.[dev]'
	$(BIN)/pip freeze --exclude-editable > requirements.lock

clean:
	rm -rf .venv .ruleproof .hypothesis .import_linter_cache .mypy_cache .pytest_cache .ruff_cache dist

$(READY): pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Ruleproof needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements.lock
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps --no-build-isolation -e .
	$(BIN)/python -m compileall -q ruleproof
	touch $@
