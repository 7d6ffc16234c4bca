PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
STAMP := .venv/.installed
TORCH_STAMP := .venv/.torch-installed
SAMPLE := sample-class
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --no-compile
# Quicker than pip's way: on every core, and without the packages' own tests, the hundreds of
# models that we never build, or mypy, which comes compiled. Like pip, it passes over files
# written for a later Python.
COMPILE := $(BIN)/python -m compileall -qq -j 0 -x '/tests/|/transformers/models/|/mypyc?/' \
	.venv/lib autograder initlab || true

.PHONY: all setup torch book sample check test lint numpy-range serve pdf stored

all: sample book
	@echo
	@echo "The book:         _build/html/index.html (its in-page editor needs 'make serve')"
	@echo "The class report: $(SAMPLE)/grading/report.html"
	@echo "The exercises:    exercises/"

setup: $(STAMP)

$(STAMP): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(INSTALL) -r requirements.txt
	$(INSTALL) --no-deps -e .
	$(COMPILE)
	touch $@

torch: $(TORCH_STAMP)

# On Linux, PyPI's PyTorch brings several GB of CUDA. PyTorch's own index has the CPU build.
$(TORCH_STAMP): $(STAMP)
	$(INSTALL) --no-deps --retries 1 --index-url https://download.pytorch.org/whl/cpu torch==2.13.0
	$(INSTALL) -c requirements.txt -e '.[torch,models]'
	$(COMPILE)
	touch $@

book: setup
	$(BIN)/jupyter-book build . -nW

# The sample's submissions are our own, so it is graded on any machine.
sample: setup
	$(BIN)/python solutions/sample_class.py $(SAMPLE)
	AUTOGRADER_UNCONFINED=1 $(BIN)/autograder grade $(SAMPLE)/submissions.zip --out $(SAMPLE)/grading

lint: torch
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# For everyday use: no browser, no book, and few real kernels.
check: lint
	$(BIN)/pytest -q -n 2 --dist loadfile -m "not slow"

# The slow tests read the built book. Their files run in the order that tests/conftest.py gives,
# and a third worker uses the time in which another waits for a browser or a time limit.
test: torch
	$(MAKE) -j 2 book check
	$(BIN)/pytest -n 3 --dist loadfile --no-loadscope-reorder -m slow

# The experiments that the build shows and does not run.
stored: torch
	$(BIN)/python -m initlab.language.sweeps
	$(BIN)/python book/_ext/booksite/stored_results.py \
		$(patsubst book/stored/%.ipynb,book/%.md,$(wildcard book/stored/*.ipynb))

numpy-range: setup
	$(BIN)/python -m tests.numpy_range

serve: book
	$(BIN)/python -m http.server $(PORT) --bind 127.0.0.1 --directory _build/html

pdf: book
	$(BIN)/python book/_ext/print_pdf.py _build/html _build/book.pdf
