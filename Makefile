# Everything is built into a virtual environment, which is made on first use.
# docs/developing.md explains each target.

PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
PIP = $(BIN)/python -m pip install -qq
PYTEST = $(BIN)/python -m pytest --numprocesses=auto --maxprocesses=8

export KNIGHTS_STRICT_BUILD = 1
export PATH := $(abspath $(BIN)):$(PATH)

.PHONY: build run test test-exhaustive lint test-checked test-sanitized test-windows test-arm
.PHONY: dist dist-check bench bench-check clean

build: $(VENV)/has-knights
	$(BIN)/python setup.py --quiet build_ext --inplace

run: build
	$(BIN)/knights find 8 --closed
	$(BIN)/knights count 8 --closed

test: build $(VENV)/has-extras $(VENV)/group-test
	$(PYTEST) $(ARGS)

test-exhaustive: build $(VENV)/has-extras $(VENV)/group-test
	$(PYTEST) --exhaustive tests/test_exhaustive.py $(ARGS)

lint: build $(VENV)/has-extras $(VENV)/group-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/cython-lint src
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy
	$(BIN)/stubtest --mypy-config-file pyproject.toml knightcore

# Other builds of the kernels. Each has its own folder, so the one in place is left as it is.

BUILD_ASIDE = $(BIN)/python setup.py --quiet build --build-base=build/$@ --build-lib=build/$@/lib
TEST_ASIDE = PYTHONPATH="$(CURDIR)/build/$@/lib" $(PYTEST) -m "kernel and not fallback" $(ARGS)
SANITIZE = -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

test-checked: $(VENV)/has-extras $(VENV)/group-test
	KNIGHTS_BOUNDS_CHECKS=1 CC=clang CFLAGS="-funsigned-char -DKNIGHTS_PORTABLE" $(BUILD_ASIDE)
	$(TEST_ASIDE)

# Python itself is not instrumented, so the sanitizer's library must be loaded before it, and with
# the C++ library, which the SAT solver needs. Python never frees all of its memory at exit.
test-sanitized: $(VENV)/has-extras $(VENV)/group-test
	CC=gcc CFLAGS="$(SANITIZE)" $(BUILD_ASIDE)
	LD_PRELOAD="$$(gcc -print-file-name=libasan.so) libstdc++.so.6" PYTHONMALLOC=malloc \
	ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1:malloc_context_size=2:abort_on_error=1 \
	UBSAN_OPTIONS=print_stacktrace=1:abort_on_error=1 $(TEST_ASIDE) --capture=sys

# Other platforms, under emulators. qemu is too slow for all the kernel tests, so it gets those
# that try each kernel directly. Wine also gets every question once, and what touches the system.

EMULATE = .ci/test-emulated $(@:test-%=%) --numprocesses=auto --maxprocesses=8 --quiet
ARM_TESTS = backtrack gather meeting pairings write
WINDOWS_TESTS = $(ARM_TESTS) crowd exhaustive tour cli_* *_folders workdir machine released start_up

test-windows: $(VENV)/group-build
	$(EMULATE) $(or $(ARGS),-m "not fallback" $(wildcard $(WINDOWS_TESTS:%=tests/test_%.py)))

test-arm: $(VENV)/group-build
	$(EMULATE) -m "kernel and not fallback" $(or $(ARGS),$(wildcard $(ARM_TESTS:%=tests/test_%.py)))

dist: $(VENV)/group-dist
	rm -rf dist
	$(BIN)/python -m build --quiet
ifeq ($(shell uname),Linux)
	$(BIN)/auditwheel repair --wheel-dir dist dist/*-linux_*.whl
	rm dist/*-linux_*.whl
endif

dist-check: dist
	$(BIN)/auditwheel show dist/*.whl
	$(BIN)/abi3audit --strict --summary dist/*.whl
	$(BIN)/twine check --strict dist/*
	$(BIN)/cibuildwheel --print-build-identifiers --platform linux --archs x86_64,aarch64
	$(BIN)/cibuildwheel --print-build-identifiers --platform macos --archs x86_64,arm64
	$(BIN)/cibuildwheel --print-build-identifiers --platform windows --archs AMD64

bench: build $(VENV)/has-extras $(VENV)/group-test $(VENV)/group-bench
	$(BIN)/python -m pytest bench --benchmark-json=build/bench.json --benchmark-quiet $(ARGS)
	$(BIN)/python bench/table.py

bench-check: build $(VENV)/has-extras $(VENV)/group-test $(VENV)/group-bench
	$(PYTEST) bench --benchmark-disable $(ARGS)

clean:
	rm -rf build dist *.egg-info src/knightcore/*.so src/knightcore/*/*.so

# The environment. An empty file records each part that is installed.

$(VENV)/has-pip:
	$(PYTHON) -m venv $(VENV)
	$(PIP) "pip>=25.1"
	@touch $@

$(VENV)/group-%: pyproject.toml $(VENV)/has-pip
	$(PIP) --group $*
	@touch $@

$(VENV)/has-knights: $(VENV)/group-build
	$(PIP) --no-build-isolation --editable .
	@touch $@

$(VENV)/has-extras: $(VENV)/has-knights
	$(PIP) --no-build-isolation --editable ".[dask,pdf,png,sat]"
	@touch $@
