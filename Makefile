SHELL := bash
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(CURDIR)/.tools/bin:$(PATH)

# Tests that need no compiler, daemon or browser.
QUICK := agents/tools agents/changes core/config core/git core/ledger core/models \
	core/work/test_waits_and_notices.py compatibility/test_names.py \
	problems/test_{answer_rule,bounds,challenge,examples,statement,values}.py \
	judge/test_{comparison,generation,order}.py agents/tickets/test_{adf,changes,jira}.py \
	agents/routines/test_{control,duties,manifests,recurrence}.py

.PHONY: demo quick test lint test-cluster test-model

demo:
	@scripts/setup.sh demo
	@$(BIN)/solver demo

quick: lint
	$(BIN)/pytest -q -n auto --maxprocesses 4 $(addprefix tests/,$(QUICK))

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

test-model:
	@scripts/setup.sh model
	$(BIN)/pytest tests/local_model/test_llama_cpp.py
