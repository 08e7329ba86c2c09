# The short commands. CMake and Ninja do the work.
BUILD ?= build
CMAKE_FLAGS ?=
CTEST_FLAGS ?=
JOBS ?= $(shell nproc)

.PHONY: all demo test lint clean
.NOTPARALLEL:

all:
	@command -v cmake >/dev/null || { echo "CMake is missing. 'make demo' installs it."; exit 1; }
	@cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING $(CMAKE_FLAGS)
	@cmake --build $(BUILD) -j $(JOBS)

packages-%:
	@scripts/install-packages.sh $(subst -, ,$*)

demo: packages-build all
	@examples/demo/run.sh $(BUILD)

test: packages-build-test all
	@ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure --no-tests=error $(CTEST_FLAGS)

lint: packages-build-lint all
	@scripts/lint.sh $(BUILD)

clean:
	rm -rf $(BUILD)
