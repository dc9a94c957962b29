# The everyday commands. CMake does the building.
#
#   make           all that this machine has libraries for
#   make demo      a distributed FFT with a verified result
#   make test      set up and run every test; CTEST_FLAGS='-L fft' picks a layer
#   make sanitize  the C tests under ASan and UBSan
#   make lint      formatting, static analysis and compiler warnings
#   make install   into PREFIX

BUILD = build
PREFIX ?= /usr/local
VENV = .venv
JOBS ?= $(shell nproc)

CONFIGURE = cmake -S . --log-level=WARNING $(CMAKE_FLAGS) -B
COMPILE = MAKEFLAGS=--no-print-directory cmake --build
FOR_TESTS = -DTILEWAVE_FETCH_CMOCKA=ON -DTILEWAVE_PYTHON=$(abspath $(VENV))/bin/python

DEBIAN_PACKAGES = clang-format clang-tidy cmake g++ libcmocka-dev libfftw3-dev libfftw3-mpi-dev \
	libomp-dev libopenmpi-dev mricron-data openmpi-bin pkg-config python3-venv
SOURCE_DIRS = bench cli compat examples include src tests
C_FILES = $(shell find $(SOURCE_DIRS) -name '*.[ch]' -o -name '*.cu' -o -name '*.cpp')
PYTHON_SOURCES = $(shell find $(filter-out tests,$(SOURCE_DIRS)) -name '*.py')

# $(call run_tests,FOLDER,FLAGS): CTest does not show why a test skipped, but its log has it.
define run_tests
ctest --test-dir $1 --output-on-failure --no-tests=error $2 $(CTEST_FLAGS)
@sed -n 's/^skipped: //p' $1/Testing/Temporary/LastTest.log | sort | uniq -c | \
	sed 's/^ *\([0-9]*\)/Skipped \1:/'
endef

.PHONY: all demo test sanitize lint install clean packages
.NOTPARALLEL:

all:
	$(CONFIGURE) $(BUILD)
	$(COMPILE) $(BUILD) -j $(JOBS)

demo:
	$(CONFIGURE) $(BUILD)
	$(COMPILE) $(BUILD) -j $(JOBS) --target tilewave_cli nas_ft
	$(BUILD)/tilewave run -n 2 $(BUILD)/examples/nas_ft S

test: packages
	@$(MAKE) -s $(VENV)/ready || echo "No Python environment, so the Python tests will be skipped."
	$(CONFIGURE) $(BUILD) $(FOR_TESTS)
	$(COMPILE) $(BUILD) -j $(JOBS)
	$(call run_tests,$(BUILD))

sanitize: packages
	$(CONFIGURE) $(BUILD)-sanitize $(FOR_TESTS) -DTILEWAVE_SANITIZE=ON
	$(COMPILE) $(BUILD)-sanitize -j $(JOBS)
	$(call run_tests,$(BUILD)-sanitize,-LE '^(cli|examples|install)$$')

lint: packages $(VENV)/ready all
	@clang-format --dry-run --Werror $(C_FILES)
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(if $(PYTHON_SOURCES),$(VENV)/bin/mypy $(PYTHON_SOURCES))
	@grep -F '"file": "$(CURDIR)/' $(BUILD)/compile_commands.json | cut -d '"' -f 4 | \
		grep -vF '$(abspath $(BUILD))/' | sort -u | \
		xargs -d '\n' -n 1 -P $(JOBS) clang-tidy -p $(BUILD) --quiet --extra-arg=-fno-caret-diagnostics

install:
	$(CONFIGURE) $(BUILD)
	$(COMPILE) $(BUILD) -j $(JOBS) --target tilewave_installed
	cmake --install $(BUILD) --prefix "$(PREFIX)"

clean:
	rm -rf $(BUILD) $(BUILD)-sanitize

# Only root can install, and only on Debian or a relative. Elsewhere the tests skip what is missing.
packages:
	@if [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null && \
		[ "$$(dpkg -s $(DEBIAN_PACKAGES) 2>&1 | grep -c 'ok installed$$')" != $(words $(DEBIAN_PACKAGES)) ]; \
	then \
		apt-get update -qq; \
		DEBIAN_FRONTEND=noninteractive apt-get install -qqy --no-install-recommends $(DEBIAN_PACKAGES); \
	fi

$(VENV)/ready: requirements-dev.txt
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@
