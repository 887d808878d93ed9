# The front door. CMake does the building; this installs what is missing and names the common jobs.

BUILD := build
VENV := .venv
MODELS := $(wildcard models/*.mlir)

# The package's Python alone: CMake builds its module, beside the sources.
INSTALL := $(VENV)/bin/pip install --quiet --config-settings wheel.cmake=false --editable

.PHONY: all setup python demo wheel test test-sanitized fuzz test-torch-xla test-ttnn record-ttnn golden data fit accuracy docs benchmark lint format clean

all: $(BUILD)/build.ninja
	cmake --build --preset release --target tensim tensim-opt tensim_kernel tensim_systemc _native

setup:
	@scripts/install-packages

$(BUILD)/build.ninja: CMakePresets.json | $(VENV)/for-build
	cmake --preset release

$(VENV)/for-build: pyproject.toml | setup
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --upgrade 'pip>=25.1'
	$(INSTALL) . --group build
	ln -sf ../../$(BUILD)/bin/tensim $(VENV)/bin/tensim
	touch $@

# PyTorch takes several GB, so the frameworks wait until they are asked for.
$(VENV)/installed: $(VENV)/for-build
	$(INSTALL) '.[torch,onnx,ttlang,zoo]' --group test --group lint
	touch $@

python: all $(VENV)/installed

wheel: $(VENV)/for-build
	$(VENV)/bin/pip wheel --no-deps --wheel-dir $(BUILD)/dist .

demo: all
	$(BUILD)/bin/tensim run models/transformer_block.mlir

test: $(BUILD)/build.ninja $(VENV)/installed
	cmake --build --preset release
	ctest --preset release --parallel $$(nproc)
	OMP_WAIT_POLICY=passive $(VENV)/bin/pytest --quiet --numprocesses auto --maxprocesses 4 --dist loadfile

golden: all
	$(VENV)/bin/python scripts/record_times.py $(MODELS) > $(BUILD)/times.txt
	mv $(BUILD)/times.txt tests/golden/times.txt

data:
	python3 -m calibration.fetch

# FIT passes options, as in FIT='--aside gemma4 --blind'. See docs/calibration.md.
fit: python
	cmake --build --preset release --target tensim-probe
	OPENBLAS_NUM_THREADS=1 $(VENV)/bin/python -m calibration.fit $(FIT)

accuracy: python
	cmake --build --preset release --target tensim-probe accuracy_tests
	$(VENV)/bin/python -m calibration.tables

docs: all
	$(BUILD)/bin/tensim-opt --list-ops > $(BUILD)/ops.md
	mv $(BUILD)/ops.md docs/ops.md

# Not in CI: each builds everything again, and runs several times slower.
# MLIR and SystemC are not instrumented, so what their headers would tell ASan is left out.
SANITIZED := build-sanitize
test-sanitized fuzz: export ASAN_OPTIONS := allow_user_poisoning=0:detect_container_overflow=0:detect_leaks=0
.PHONY: $(SANITIZED)
$(SANITIZED): python
	cmake --preset sanitize
	cmake --build $@

test-sanitized: $(SANITIZED)
	ctest --test-dir $< --output-on-failure --parallel $$(nproc)
	cp --recursive --symbolic-link --no-clobber $(CURDIR)/python/tensim $</python
	echo 'import sys; sys.meta_path[:] = [f for f in sys.meta_path if "ScikitBuild" not in repr(f)]' > $</python/sitecustomize.py
	test "$$(PYTHONPATH=$</python $(VENV)/bin/python -c 'from importlib.util import find_spec; print(find_spec("tensim").origin)')" \
		= $(CURDIR)/$</python/tensim/__init__.py
	LD_PRELOAD="$$(clang-22 -print-file-name=libclang_rt.asan-$$(uname -m).so) libstdc++.so.6" OMP_WAIT_POLICY=passive \
		PYTHONPATH=$(CURDIR)/$</python TENSIM=$(CURDIR)/$</bin/tensim $(VENV)/bin/pytest --quiet --numprocesses auto --dist loadfile

FUZZ_SECONDS := 120
fuzz: $(SANITIZED)
	$(VENV)/bin/python tests/fuzz/run.py $< $(FUZZ_SECONDS)

# Not in CI: torch_xla needs another PyTorch, of several GB.
test-torch-xla: all
	python3 -m venv $(BUILD)/torch-xla
	$(BUILD)/torch-xla/bin/pip install --quiet --config-settings wheel.cmake=false --editable '.[jax]' \
		pytest 'torch==2.9.*' 'torch_xla==2.9.*'
	$(BUILD)/torch-xla/bin/pytest --quiet tests/torch_xla

# Not in CI: Tenstorrent's wheel needs Python 3.10 or 3.12, and another PyTorch of several GB.
TTNN_PYTHON := python3.12
$(BUILD)/ttnn/installed:
	$(TTNN_PYTHON) -m venv $(BUILD)/ttnn
	$(BUILD)/ttnn/bin/pip install --quiet ttnn==0.81.1 torch
	touch $@

test-ttnn: python $(BUILD)/ttnn/installed
	$(VENV)/bin/pytest --quiet tests/ttnn

record-ttnn: python $(BUILD)/ttnn/installed
	$(VENV)/bin/python tests/structure/record.py --venv $(BUILD)/ttnn

PLANS := ../shared/data/vendor_plans
FALCON_PLAN := $(PLANS)/falcon3_7b_decode_bfp8_traced.ttnn.mlir
# Each is timed cold, unless it says otherwise.
benchmark: export TENSIM_CACHE := off
benchmark: python
	cmake --build --preset release --target tensim-benchmark tensim-viewer-benchmark
	$(VENV)/bin/python benchmarks/doors.py \
		$(addprefix --plan ,$(wildcard $(PLANS)/clip_vision_b2_o2.ttnn.mlir $(PLANS)/gpt_oss_120b_layer.ttnn.mlir))
	$(BUILD)/bin/tensim-benchmark $(MODELS)
	$(VENV)/bin/python benchmarks/edit_loop.py
	$(VENV)/bin/python benchmarks/growth.py
	$(VENV)/bin/python benchmarks/meshes.py
	$(VENV)/bin/python benchmarks/scaling.py
	$(VENV)/bin/python benchmarks/capacity.py
	$(foreach plan,$(wildcard $(FALCON_PLAN)),$(VENV)/bin/python benchmarks/vendor_plan.py $(plan))
	$(VENV)/bin/python benchmarks/values.py zoo:llama-3.1-8b-prefill zoo:llama-3.1-8b-decode
	$(VENV)/bin/python benchmarks/levels.py -- zoo:resnet-50 zoo:llama-3.2-1b-prefill zoo:llama-3.2-1b-decode
	$(BUILD)/bin/tensim run zoo:llama-3.1-8b-decode --batch 32 --device p150 --trace --profile $(BUILD)/llama.json >/dev/null
	$(BUILD)/bin/tensim-viewer-benchmark $(BUILD)/llama.json

# clang-tidy needs the headers that the build generates.
lint: all $(VENV)/installed
	scripts/lint

format: $(VENV)/installed
	scripts/lint --fix-format

clean:
	rm -rf $(BUILD)
