SHELL := bash
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(CURDIR)/.tools/bin:$(PATH)

.PHONY: demo quick test lint test-cluster test-newest test-model

# `make demo IN=python` installs and uses another language than Rust.
demo:
	@scripts/setup.sh demo $(IN)
	@$(BIN)/solver demo $(if $(IN),--language $(IN) demo-$(IN))

# These folders need no compiler, daemon or browser, except in tests that are marked as slow.
quick: lint
	$(BIN)/pytest -q -n auto --maxprocesses 4 -m 'not slow' tests/{core,agents,problems}

# Two workers for each core, since the daemon's tests spend much of their time waiting.
# tests/conftest.py puts the slow files first.
test: lint
	$(BIN)/pytest -n $$((2 * $$(nproc))) --maxprocesses 4 --dist loadfile --no-loadscope-reorder

lint:
	@scripts/setup.sh test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	$(BIN)/mypy

test-cluster:
	@scripts/setup.sh cluster
	$(BIN)/pytest -m cluster

# On the newest Dagster that the package accepts: a stock daemon, and the tests of its private parts.
test-newest:
	@scripts/setup.sh test && scripts/setup.sh newest
	.venv-newest/bin/pytest -o cache_dir=.venv-newest/pytest tests/packaging/test_stock_dagster.py \
		tests/host/test_{shared_storage,storage,pruning}.py

test-model:
	@scripts/setup.sh model
	$(BIN)/pytest tests/local_model/test_llama_cpp.py
