PYTHON ?= python3
BIN := .venv/bin
# Its own pins would hold scikit-learn back from the release that users get.
PEER := "imbalanced-learn>=0.14,<0.15" sklearn-compat
PYTEST := -q -n auto --dist loadfile

.PHONY: demo test lint coverage docs pictures test-oldest benchmarks

demo: .venv/installed
	mkdir -p demo
	$(BIN)/python -c "from lopsided.datasets import make_loans; make_loans().write_csv('demo/loans.csv')"
	$(BIN)/lopsided report demo/loans.csv --target status \
		--miss-cost amount --false-alarm-cost interest \
		--output demo/report.html --model demo/loans.model

test: lint
	$(BIN)/pytest $(PYTEST)

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

coverage: .venv/installed-test
	$(BIN)/pytest $(PYTEST) --cov --cov-report term:skip-covered --cov-report html:build/coverage

docs: .venv/installed-docs
	$(BIN)/sphinx-build --quiet --fresh-env --fail-on-warning docs build/docs

pictures: .venv/installed-benchmarks
	$(BIN)/python -m tools.pictures

test-oldest:
	$(PYTHON) -m venv --clear .venv-oldest
	$(PYTHON) tools/oldest.py > .venv-oldest/pins.txt
	.venv-oldest/bin/python -m pip install --quiet --editable ".[test]" --constraint .venv-oldest/pins.txt
	.venv-oldest/bin/python -m pip install --quiet --no-deps $(PEER)
	NUMBA_CACHE_DIR=$(CURDIR)/.venv-oldest/kernels .venv-oldest/bin/pytest $(PYTEST)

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
