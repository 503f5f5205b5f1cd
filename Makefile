# Each target sets up what it needs in .venv. All that must be there is Python 3.11 or later.
PYTHON ?= python3
VENV := .venv
TESTS :=
BIN := $(VENV)/bin
READY := $(VENV)/.ready
PROGRAMS ?= 10000
MACHINES ?= 2000
RUNS ?= 1
# One more than the cores, since some tests wait for a server or a timeout.
WORKERS ?= $(shell $(PYTHON) -c "import os; print(os.cpu_count() + 1)")
CORPUS ?= ../shared/corpus

.PHONY: verify verify-full mutants test test-long test-versions lint bench differential lock clean

# The claims of every game, or of one: make verify GAME=dots
verify: $(READY)
	$(BIN)/ruleproof verify $(GAME) --require proved

# Also the claims that are marked slow, and the theorems of Dots and Boxes on every board, or at 11×11 if they count.
THEOREMS = $(shell awk '/^@theorem/ {due = 1} due && /^def / {sub(/[^a-z0-9_].*/, "", $$2); print $$2; due = 0}' proofs/dots.py)
COUNTING = a_line_closes_at_most_two_boxes the_score_rises_by_the_boxes_closed the_game_ends \
	the_end_is_detected_exactly an_odd_number_of_boxes_is_no_tie the_player_with_more_boxes_wins
verify-full: $(READY)
	$(BIN)/ruleproof verify $(GAME) --require proved --full
ifneq ($(filter dots,$(or $(GAME),dots)),)
	$(BIN)/ruleproof prove $(addprefix dots::,$(filter-out $(COUNTING),$(THEOREMS))) --set width=any --set height=any --require proved
	$(BIN)/ruleproof prove $(addprefix dots::,$(COUNTING)) --set width=11 --set height=11 --require proved --timeout 1200
endif

# Changes each game's rules in small ways, and fails unless every change is noticed, equivalent or explained.
# OPTIONS=--quick runs no solver. A second run does only what the first has left.
mutants: $(READY)
	@status=0; for game in $(or $(GAME),dots reversi azul checkers chess); do \
		$(BIN)/ruleproof mutate $$game --rules --full $(OPTIONS) || status=$$?; \
		test $$status -lt 128 || break; \
	done; exit $$status

# The batteries of claims, comparisons with CPython, games, mutants and exercises. `make test` runs all other tests.
LONG := $(addprefix tests/,containers corners differential games logic mutation numbers objects symbolic/stdlib \
	unbounded cli/test_mutate.py driver/test_free_constants.py driver/test_past_the_bound.py \
	engines/sample/test_large_inputs.py engines/test_inference.py teach/test_exercises.py test_acceptance.py)

# Under PYTHONDONTWRITEBYTECODE, each command that a test starts would compile the edited modules again.
test: $(READY)
	$(BIN)/python -m compileall -q ruleproof
	$(BIN)/pytest -q -n $(WORKERS) --dist worksteal $(or $(TESTS),$(LONG:%=--ignore=%))

test-long:
	$(MAKE) test TESTS="$(LONG)"

# The quick tests under each version of Python, or under some: make test-versions VERSIONS=3.14
VERSIONS := 3.11 3.12 3.13 3.14
ENVIRONMENTS := .venv/versions
QUICK := tests/test_versions.py tests/symbolic/test_meaning.py tests/symbolic/stdlib/test_models.py \
	tests/declarations tests/runtime/test_rules.py tests/runtime/test_type_rules.py \
	tests/project/loading tests/project/claims tests/project/test_constancy.py \
	tests/engines/sample/test_search.py tests/engines/sample/test_objects.py tests/test_everyday.py \
	tests/engines/explore/test_search.py tests/driver/workers/test_isolation.py::test_the_line_is_named \
	tests/cli/test_checking.py::test_the_exit_status_follows_the_verdicts
test-versions: $(VERSIONS:%=test-python%)

# A command on the path may be a stub for a version that is not there, so it is asked to run.
ON_PATH = $(shell python$* -c 'import sys; print(sys.executable)' 2>/dev/null)
FETCHED = $(abspath $(ENVIRONMENTS))/$*/python
INTERPRETER = $(or $(ON_PATH),$(FETCHED)/bin/python)
test-python%:
	@test -x "$(INTERPRETER)" || command -v micromamba >/dev/null || \
		{ echo "Put python$* on the path, or micromamba, which gets it from conda-forge." >&2; exit 2; }
	test -x "$(INTERPRETER)" || micromamba create --quiet --yes --prefix "$(FETCHED)" --override-channels --channel conda-forge python=$*
	$(MAKE) test PYTHON='"$(INTERPRETER)"' VENV=$(ENVIRONMENTS)/$*/venv TESTS="$(or $(TESTS),$(QUICK))"

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The server with 50 games at once, and 2,000 claims against 200.
# Then beside SPIN and python-chess; the median of RUNS. It needs spin and gcc.
# Then beside CrossHair on the Python-by-Contract Corpus, if CORPUS has it; and on HumanEval.
bench: $(READY)
	$(BIN)/python -m benchmarks.serving
	$(BIN)/python -m benchmarks.scaling
	$(BIN)/python -m benchmarks $(RUNS)
	$(BIN)/python -m benchmarks.playing
	$(BIN)/python -m benchmarks.corpus $(CORPUS)
	$(BIN)/python -m benchmarks.inverting

# CPython, the terms, Z3 and native code on random programs; then CPython and the axioms for any size.
# Then the search and naive checkers, on random machines with temporal formulas and with symmetry.
differential: $(READY)
	$(BIN)/python -m tests.differential.compare $(PROGRAMS)
	$(BIN)/python -m tests.differential.compare_compiled $(PROGRAMS)
	$(BIN)/python -m tests.differential.unbounded.compare $(PROGRAMS)
	$(BIN)/python -m tests.differential.machines.temporal $(MACHINES)
	$(BIN)/python -m tests.differential.machines.symmetric $(MACHINES)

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
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements.lock
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps --no-build-isolation -e .
	$(BIN)/python -m compileall -q ruleproof
	touch $@
