PYTHON ?= python3
BIN := .venv/bin
IMAGE ?= localhost/gputally
TAG ?= $(shell sed -n 's/^appVersion: *//p' daemonset/chart/Chart.yaml | tr -d '"')
# The first one that answers: a docker client with no engine behind it builds nothing.
BUILDER ?= $(shell for name in docker podman buildah; do \
	$$name info >/dev/null 2>&1 && echo $$name && break; done)

.PHONY: setup demo check test test-gpu gpu-pack lint programs bench generate lock image test-image

setup: .venv/.installed

.venv/.installed: pyproject.toml requirements-dev.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "gputally needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --requirement requirements-dev.txt
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps --editable .
	@touch $@

# The demo's history needs a Prometheus. Without one on the PATH, the script unpacks one if it can.
demo: setup
	PATH="$$PATH$$(bash tests/install-programs.sh demo)" $(BIN)/gputally demo $(ARGS)

# Lint, the tests that start no process, and the few that are marked `smoke`.
check: lint
	$(BIN)/pytest --quick --quiet -r fE --numprocesses 2

test: lint programs
	$(BIN)/pytest --numprocesses 3 --dist loadgroup

# Needs an NVIDIA GPU, and skips without one. docs/guides/real-gpus.md describes both targets.
test-gpu:
	@bash tests/gpu/run.sh $(ARGS)

gpu-pack:
	PYTHON=$(PYTHON) bash tests/gpu/pack.sh

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

programs:
	bash tests/install-programs.sh

image:
	$(or $(BUILDER),$(error make image needs a working docker, podman or buildah)) build \
		--file daemonset/Containerfile --tag $(IMAGE):$(TAG) $(BUILD_FLAGS) .

# Needs root, Debian and micromamba. It downloads packages, so `make test` leaves it out.
test-image: setup
	bash tests/install-programs.sh image
	$(BIN)/pytest tests/image/check_image.py

# About 70 minutes, on an otherwise idle machine. docs/performance.md has the method.
bench: setup
	$(BIN)/python -m benchmarks $(BENCHMARKS)

# Rewrites every committed file that code writes.
generate: setup programs
	UPDATE_GENERATED=1 $(BIN)/pytest --quiet -k 'is_current or test_generated'

# Needs uv.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header --no-annotate \
		--output-file requirements-dev.txt pyproject.toml
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--constraint requirements-dev.txt --output-file requirements.txt pyproject.toml
