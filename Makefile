PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
# The reference material: real recordings in data/, and the speed yardsticks in baselines/.
REFERENCE ?= ../shared

.PHONY: install demo test lint flink-test cloud-test bench bench-peers bench-accuracy watkins

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11+ is needed: set PYTHON=...")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[train,edge,onnx,dev]'
	touch $@

demo: install
	rm -rf out/demo
	$(BIN)/hydrobeam demo --out out/demo

test: install
	$(BIN)/python -m pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

flink-test:
	PYTHON=$(PYTHON) tests/flink/run.sh $(VENV)-flink

# The gcp extra needs an older protobuf and slows Beam's import, so these tests have an environment of their own.
# pip takes many minutes to reconcile the cloud clients with the emulators, and uv seconds.
cloud-test:
	$(PYTHON) -m venv $(VENV)-cloud
	$(VENV)-cloud/bin/python -m pip install --quiet uv
	$(VENV)-cloud/bin/python -m uv pip install --quiet --compile-bytecode --editable '.[train,gcp,aws]' \
		'moto[s3]' flask flask-cors gcp-storage-emulator hypothesis pytest
	$(VENV)-cloud/bin/python -m pytest tests/beam_pipeline/test_buckets.py tests/beam_pipeline/test_dataflow.py

bench: install
	$(BIN)/python -m benchmarks.build_speed $(REFERENCE)/baselines
	$(BIN)/python -m benchmarks.workloads
	$(BIN)/python -m benchmarks.predict_speed $(REFERENCE)/data
	$(BIN)/python -m benchmarks.training_speed $(REFERENCE)/data/watkins

bench-peers: install
	$(BIN)/python -m benchmarks.peer_speed $(REFERENCE)/baselines

bench-accuracy: install
	$(BIN)/python -m benchmarks.accuracy $(REFERENCE)/data --seeds 0 1 2
	$(BIN)/python -m benchmarks.detection $(REFERENCE)/data
	$(BIN)/python -m benchmarks.paper_experiments $(REFERENCE)/data

watkins: install
	$(BIN)/hydrobeam scrape watkins --out out/watkins/recordings $(SCRAPE_OPTIONS)
	$(BIN)/hydrobeam build out/watkins/recordings --out out/watkins/dataset --overwrite
	rm -rf out/watkins/model
	$(BIN)/hydrobeam train out/watkins/dataset --out out/watkins/model
	$(BIN)/hydrobeam evaluate out/watkins/model out/watkins/dataset
