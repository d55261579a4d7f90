PYTHON ?= python3
BIN := .venv/bin
# Its own pins would hold scikit-learn back from the release that users get.
PEER := "imbalanced-learn>=0.14,<0.15" sklearn-compat

.PHONY: demo test test-oldest benchmarks

demo: .venv/installed
	mkdir -p demo
	$(BIN)/python -c "from lopsided.datasets import make_loans; make_loans().write_csv('demo/loans.csv')"
	$(BIN)/lopsided report demo/loans.csv --target status \
		--miss-cost amount --false-alarm-cost interest \
		--output demo/report.html --model demo/loans.model

test: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/pytest -q -n auto --dist loadfile

# The linters need newer libraries than Lopsided does, so only pytest runs here.
test-oldest:
	$(PYTHON) -m venv --clear .venv-oldest
	.venv-oldest/bin/python -m pip install --quiet --editable . hypothesis pandas pyarrow pytest-xdist \
		"imbalanced-learn<0.15" $$(sed -n 's/^\(    \|dask = \[\)"\([^"]*\)>=\([0-9.]*\)".*/\2==\3/p' \
		pyproject.toml | grep -v import-linter)
	NUMBA_CACHE_DIR=$(CURDIR)/.venv-oldest/kernels .venv-oldest/bin/pytest -q -n auto --dist loadfile

benchmarks: .venv/installed-benchmarks
	$(BIN)/python -m benchmarks $(SUITES)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	$(BIN)/python -m pip install --quiet --no-deps $(PEER)
	touch $@
