PYTHON ?= python3
BIN := .venv/bin
# Stages call `python`, which must be the environment's.
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: repro test lint bench calibrate

repro: .venv/installed
	$(BIN)/dvc repro

test: .venv/installed
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/installed
	$(BIN)/python benchmarks/run.py $(CASE)

calibrate: .venv/installed
	$(BIN)/python benchmarks/calibrate.py

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[baselines,cluster,dev]"
	touch $@
