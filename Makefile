PYTHON ?= python3
BIN := .venv/bin
LINKS := $(addprefix tabletop_balance/,simulate strategies reports)

.PHONY: sweep test wheel-check bench figure

sweep: .venv/.run
	$(BIN)/balance sweep $(ARGS)

test: .venv/.dev $(LINKS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -n auto --dist loadfile $(ARGS)

wheel-check: .venv/.dev
	bash .ci/check-install $(abspath $(BIN))/python

bench: .venv/.run
	-$(BIN)/pip install --quiet -e ".[bench,dask]"
	$(BIN)/python -m bench $(ARGS)

figure: .venv/.run
	$(BIN)/balance sweep escalpo --out build/figure --overwrite
	cp build/figure/figures/escalpo-zeca.png docs/zeca.png

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet -e .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet -e ".[dev]"
	touch $@ .venv/.run

# mypy and editors do not follow setuptools' package-dir.
$(LINKS):
	ln -s ../$(notdir $@) $@
