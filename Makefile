ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
PIP := $(BIN)/pip.exe
else
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip
endif

.PHONY: sweep test test-long test-newest test-lowest test-windows test-arm wheel-check bench figure weights

sweep: .venv/.run
	$(BIN)/balance sweep $(ARGS)

test: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	bash .ci/install-browser $(abspath $(BIN))/python
	$(BIN)/pytest -rfEs -n auto --dist loadfile --no-loadscope-reorder $(ARGS)

test-long: .venv/.dev
	$(BIN)/pytest -rfEs -n auto --dist loadfile -m long $(ARGS)

test-newest test-lowest: test-%: .venv/.dev
	bash .ci/check-versions $(abspath $(BIN))/python $*

test-windows test-arm: test-%: .venv/.dev
	bash .ci/check-platform $(abspath $(BIN))/python $* $(ARGS)

wheel-check: .venv/.dev
	bash .ci/check-install $(abspath $(BIN))/python

bench: .venv/.run
	-$(BIN)/pip install --quiet -e ".[bench,dask]"
	$(BIN)/python -m bench $(ARGS)

weights: .venv/.run
	$(BIN)/python -m bench.learning.weights $(ARGS)

figure: .venv/.dev
	$(BIN)/balance sweep escalpo --out build/figure --overwrite
	cp build/figure/figures/escalpo-zeca.png docs/zeca.png
	$(BIN)/python -m tests.web.picture

$(PIP):
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | $(PIP)
	$(BIN)/pip install --quiet -e .
	touch $@

.venv/.dev: pyproject.toml | $(PIP)
	$(BIN)/pip install --quiet -e ".[dev]"
	touch $@ .venv/.run
