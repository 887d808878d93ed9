# The front door. CMake does the building; this installs what is missing and names the common jobs.

BUILD := build
VENV := .venv
MODELS := $(wildcard models/*.mlir)

.PHONY: all setup demo test benchmark lint format clean

all: $(BUILD)/build.ninja
	cmake --build --preset release --target tensim tensim-opt

setup:
	@scripts/install-packages

$(BUILD)/build.ninja: | setup
	cmake --preset release

$(VENV)/installed: pyproject.toml | setup
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --upgrade 'pip>=25.1'
	$(VENV)/bin/pip install --quiet --group lint
	touch $@

demo: all
	$(BUILD)/bin/tensim run models/transformer_block.mlir

test: $(BUILD)/build.ninja
	cmake --build --preset release
	ctest --preset release --parallel $$(nproc)

benchmark: $(BUILD)/build.ninja
	cmake --build --preset release --target tensim-benchmark
	$(BUILD)/bin/tensim-benchmark $(MODELS)

# clang-tidy needs the headers that the build generates.
lint: all $(VENV)/installed
	scripts/lint

format: $(VENV)/installed
	scripts/lint --fix-format

clean:
	rm -rf $(BUILD)
