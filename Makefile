# The front door to the CMake build. docs/building.md describes the targets.

BUILD ?= build
PREFIX ?= /usr/local

VENV := $(BUILD)/venv
SETUP := scripts/setup.sh $(BUILD)
CONFIGURE := cmake -S . -G Ninja --log-level=WARNING -DCMAKE_PREFIX_PATH="$(abspath $(BUILD))/deps" \
	$(if $(CI),-DFAULTLINE_WERROR=ON) $(CMAKE_FLAGS)

export FAULTLINE_BUILD := $(abspath $(BUILD))

.PHONY: all command sanitized demo demo-server test lint format bench check-install check-macos
.PHONY: check-fresh package install clean test-cluster test-needs test-programs test-tools
ifneq ($(MAKECMDGOALS),test-needs)
.NOTPARALLEL:
endif

all: $(BUILD)/build.ninja
	@cmake --build $(BUILD)

command: $(BUILD)/build.ninja
	@cmake --build $(BUILD) --target faultline_command

sanitized: $(BUILD)/sanitized/build.ninja
	@cmake --build $(BUILD)/sanitized

demo: all
	@scripts/demo.sh $(BUILD)/faultline

demo-server: setup-curl all
	@scripts/demo-server.sh $(BUILD)/faultline $(BUILD)/libfaultline-sdk.a

# The sanitizers' own exit status is 1, which the command uses for bad input.
test test-cluster: export ASAN_OPTIONS := exitcode=99
test test-cluster: export UBSAN_OPTIONS := exitcode=99:print_stacktrace=1
test test-cluster: export FAULTLINE := $(FAULTLINE_BUILD)/sanitized/faultline
test: setup-test
	@$(MAKE) --no-print-directory --jobs=2 test-needs
	ctest --test-dir $(BUILD)/sanitized --output-on-failure --no-tests=error
	$(VENV)/bin/pytest -n auto --dist worksteal tests --ignore=tests/cluster \
		--ignore=tests/installed --ignore=tests/stress $(ARGS)

# Its tests mostly wait, for a consumer group or for a back end to return.
test-cluster: setup-test setup-cluster test-tools $(VENV)/cluster.installed $(BUILD)/sanitized/build.ninja
	@cmake --build $(BUILD)/sanitized --target all unit_tests
	$(VENV)/bin/pytest -n 4 --dist loadfile --cluster tests/cluster tests/inbox \
		--ignore=tests/inbox/embedded $(ARGS)

# Races are reported in files, since no test reads the messages of every process.
.PHONY: test-threads test-limits
RACES := $(FAULTLINE_BUILD)/threads/races
test-threads: export TSAN_OPTIONS := log_path=$(RACES)/in-process suppressions=$(CURDIR)/tests/stress/tsan.supp
test-threads: export FAULTLINE := $(FAULTLINE_BUILD)/threads/faultline
test-threads: setup-test setup-cluster test-tools $(VENV)/cluster.installed $(BUILD)/threads/build.ninja
	@cmake --build $(BUILD)/threads --target faultline_command faultline_server test_parallel_zlib
	TSAN_OPTIONS= $(BUILD)/threads/tests/unit/test_parallel_zlib
	@rm -rf $(RACES) && mkdir $(RACES)
	$(VENV)/bin/pytest -n auto --dist worksteal @tests/stress/threaded.txt $(ARGS) && \
		$(VENV)/bin/pytest -n auto --dist loadfile --cluster @tests/stress/threaded-cluster.txt $(ARGS); \
		status=$$?; ! grep -rh '' $(RACES) && exit $$status

test-limits: export FAULTLINE := $(FAULTLINE_BUILD)/faultline
test-limits: setup-test all $(VENV)/test.installed
	$(VENV)/bin/pytest tests/stress/test_limits.py $(ARGS)

# The downloads go on while the compiler works.
test-needs: test-tools test-programs

test-tools: $(VENV)/test.installed
	@scripts/setup/seaweedfs.sh $(FAULTLINE_BUILD)

test-programs: $(BUILD)/sanitized/build.ninja
	@cmake --build $(BUILD)/sanitized --target all unit_tests

lint: setup-lint $(BUILD)/lint/build.ninja $(VENV)/lint.installed $(VENV)/macos.installed
	@scripts/lint.sh $(BUILD)

format: setup-lint $(VENV)/lint.installed
	scripts/list-c-files.sh | xargs clang-format-19 -i
	$(VENV)/bin/ruff check --quiet --fix-only
	$(VENV)/bin/ruff format --quiet

# It runs a cluster on the tests' services.
bench: setup-bench setup-cluster test-tools
bench: all $(VENV)/bench.installed $(VENV)/macos.installed $(VENV)/cluster.installed
	@cmake --build $(BUILD) --target faultline_internal
	@$(VENV)/bin/python bench/run.py $(ARGS)

.PHONY: fuzz
fuzz: setup-fuzz command $(BUILD)/fuzz/build.ninja $(VENV)/test.installed
	@cmake --build $(BUILD)/fuzz
	@FAULTLINE=$(FAULTLINE_BUILD)/faultline $(VENV)/bin/python fuzz/run.py $(ARGS)

$(BUILD)/fuzz/build.ninja: | setup-fuzz
	$(CONFIGURE) -B $(@D) -DFAULTLINE_FUZZ=ON -DFAULTLINE_LTO=OFF \
		-DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19

check-install: export FAULTLINE := $(FAULTLINE_BUILD)/faultline
check-install: setup-test all $(VENV)/test.installed
	$(VENV)/bin/pytest tests/installed $(ARGS)

check-macos: setup-build setup-llvm $(VENV)/macos.installed
	@scripts/check-macos.sh $(BUILD)

check-fresh: setup-fresh
	@scripts/fresh/check.sh $(BUILD) $(ARGS)

install: all
	DESTDIR="$(DESTDIR)" cmake --install $(BUILD) --prefix "$(patsubst ~/%,$(HOME)/%,$(PREFIX))"

package: setup-package all
	cd $(BUILD) && umask 022 && cpack

clean:
	rm -rf $(BUILD)

SETUPS := $(addprefix setup-,build curl python llvm bench test cluster lint fuzz package fresh)
.PHONY: $(SETUPS)
$(SETUPS):
	@$(SETUP) $(@:setup-%=%)

$(BUILD)/build.ninja: | setup-build
	$(CONFIGURE) -B $(@D)

$(BUILD)/sanitized/build.ninja: | setup-test
	$(CONFIGURE) -B $(@D) -DFAULTLINE_UNIT_TESTS=ON -DFAULTLINE_SANITIZE=ON

$(BUILD)/threads/build.ninja: | setup-test
	$(CONFIGURE) -B $(@D) -DFAULTLINE_UNIT_TESTS=ON -DFAULTLINE_SANITIZE_THREADS=ON -DFAULTLINE_LTO=OFF

$(BUILD)/sdk/arm64/build.ninja: | setup-test
	$(CONFIGURE) -B $(@D) -DFAULTLINE_SDK_ONLY=ON -DFAULTLINE_LTO=OFF \
		-DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
		-DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++

$(BUILD)/lint/build.ninja: | setup-lint
	$(CONFIGURE) -B $(@D) -DFAULTLINE_UNIT_TESTS=ON -DFAULTLINE_WERROR=ON -DFAULTLINE_LTO=OFF

$(VENV)/bin/pip: | setup-python
	python3 -m venv $(VENV)

$(VENV)/%.installed: requirements/%.txt | $(VENV)/bin/pip
	$(VENV)/bin/pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@
