name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - run: .ci/run

  # All but the tests of Linux's guards, of the browser and of what is shipped to Linux machines.
  laptop:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - run: pip install -r requirements.txt
      - run: pip install --no-deps -e .
      - run: >-
          pytest -n auto --dist loadfile
          tests/initlab tests/intake tests/export tests/grades tests/term tests/stored
          tests/grading/test_any_course.py tests/grading/test_feedback.py
          tests/grading/test_laptop.py
