# Every target installs what it needs into this folder.

UV := $(or $(shell command -v uv),.tools/bin/uv)
PYTHON := $(shell cat .python-version)
NEWEST_PYTHON := 3.15
INSTALL := $(UV) pip install --quiet --compile-bytecode --constraints constraints.txt
HAS_PINNED_PYTHON := .venv/bin/python --version | grep -qF ' $(PYTHON).'
PINS := pyproject.toml constraints.txt

.PHONY: setup demo test smoke lint bench bench-learners table2 constraints

setup: .venv/every-extra

demo: .venv/agents
	.venv/bin/orebench demo

test: .venv/dev
	$(MAKE) --no-print-directory --jobs 2 lint smoke
	.venv/bin/pytest --quiet --numprocesses 2 --dist loadgroup

smoke: .venv-newest/tests
	.venv-newest/bin/pytest --quiet -m smoke

lint: .venv/dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

bench: .venv-bench/peers
	.venv-bench/bin/python benchmarks/run.py

bench-learners: .venv/agents .venv-learners/peers
	.venv/bin/python benchmarks/learners.py $(CURDIR)/.venv-learners/bin/python

table2: .venv/agents
	.venv/bin/python benchmarks/table2.py

constraints: | $(UV)
	$(UV) pip compile pyproject.toml --quiet --upgrade --universal --all-extras --group dev --group bench --group pretrained --group plots \
		--python-version $(PYTHON) --no-header --no-annotate --output-file constraints.txt

.tools/bin/uv:
	python3 -m venv .tools
	.tools/bin/pip install --quiet uv

.venv/pyvenv.cfg .venv-bench/pyvenv.cfg .venv-learners/pyvenv.cfg: | $(UV)
	@$(UV) venv --quiet --python $(PYTHON) $(@D) || { \
		echo "Python $(PYTHON) cannot be had here. Using $(NEWEST_PYTHON), without the atari, minari and ray extras."; \
		$(UV) venv --quiet --python $(NEWEST_PYTHON) $(@D); }

.venv/agents: $(PINS) .venv/pyvenv.cfg
	$(INSTALL) --python .venv --editable '.[agents]'
	@touch $@

.venv/dev: .venv/agents
	$(INSTALL) --python .venv --group dev
	@if $(HAS_PINNED_PYTHON); then set -x; $(INSTALL) --python .venv --editable '.[agents,atari,minari]'; fi
	@touch $@

.venv/every-extra: .venv/dev
	@if $(HAS_PINNED_PYTHON); then extras=site,atari,minari,ray; else extras=site; \
		echo "Leaving out the atari, minari and ray extras, which need Python $(PYTHON)."; fi; \
		set -x; $(INSTALL) --python .venv --editable ".[agents,$$extras]"
	@touch $@

.venv-newest/tests: $(PINS) | $(UV)
	$(UV) venv --quiet --allow-existing --python $(NEWEST_PYTHON) $(@D)
	$(INSTALL) --python $(@D) --editable '.[agents]' --group test
	@touch $@

.venv-bench/peers: $(PINS) .venv-bench/pyvenv.cfg
	$(INSTALL) --python $(@D) --editable . --group bench
	@touch $@

# These peers pin an old Gymnasium, so of our pins they get only PyTorch's.
.venv-learners/peers: $(PINS) .venv-learners/pyvenv.cfg
	$(UV) pip install --quiet --python $(@D) d3rlpy pfrl packaging "$$(grep '^torch==' constraints.txt)"
	@touch $@
