PYTHON ?= python3
# Where another build of PyTorch is: the --index-url that pytorch.org gives for the CPU or a CUDA.
TORCH_INDEX ?=
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --constraint constraints.txt
# Stages call `python`, which must be the environment's.
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: repro test lint bench calibrate levels

repro: .venv/installed
	$(BIN)/dvc repro

test: .venv/installed
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/installed
	$(BIN)/python benchmarks/run.py $(if $(RECORDINGS),--recordings "$(RECORDINGS)") $(CASE)

calibrate: .venv/installed
	$(BIN)/python benchmarks/calibrate.py

levels: .venv/installed
	$(BIN)/python benchmarks/null_studies.py
	$(BIN)/python benchmarks/false_verdicts.py

.venv/installed: pyproject.toml constraints.txt
	@echo "Installing batipi, its libraries, BatDetect2 (not for commercial use) and the test tools into .venv."
	@echo "This needs Python 3.11 to 3.14, and on a Mac, Apple silicon and macOS 14 or later."
ifeq ($(TORCH_INDEX),)
	@echo "On Linux it takes 6.5 GB, of which 4.1 GB is CUDA, for NVIDIA GPUs. To do without that, press Ctrl-C,"
	@echo "delete .venv, and add TORCH_INDEX=URL, with the --index-url that pytorch.org gives for the CPU."
endif
	$(PYTHON) -m venv .venv
ifneq ($(TORCH_INDEX),)
	$(INSTALL) --index-url "$(TORCH_INDEX)" --no-deps torch torchaudio torchvision
endif
	$(INSTALL) --editable ".[baselines,cluster,dev]"
	touch $@
