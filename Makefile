# The short commands. CMake and Ninja do the work.
BUILD ?= build
CMAKE_FLAGS ?=
CTEST_FLAGS ?=
PREFIX ?= /usr/local
FUZZ_SECONDS ?= 60
JOBS ?= $(shell nproc)

.PHONY: all demo test bench cliffs lint package install fuzz clean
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

bench: packages-build-programs all
	@bench/run.sh $(BUILD)

cliffs: packages-build all
	@bench/cliffs.sh $(BUILD)

lint: packages-build-lint all
	@scripts/lint.sh $(BUILD)

package: packages-build-package all
	@cd $(BUILD) && cpack -G DEB

install: all
	@cmake --install $(BUILD) --prefix "$(PREFIX)"

fuzz: packages-build-fuzz
	@tests/fuzz/run.sh $(BUILD)-fuzz $(FUZZ_SECONDS)

clean:
	rm -rf $(BUILD)
