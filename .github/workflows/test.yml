name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  pytest:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        dependencies: [oldest, newest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
      - if: matrix.dependencies == 'oldest'
        run: python tools/oldest.py > pins.txt
      - run: |
          touch pins.txt
          python -m pip install --editable ".[test]" --constraint pins.txt
          python -m pip install --no-deps "imbalanced-learn<0.15" sklearn-compat
      - run: python -m pytest -q -n auto --dist loadfile

  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
      - run: make lint docs coverage
      - uses: actions/upload-artifact@v5
        with:
          name: docs-and-coverage
          path: build
