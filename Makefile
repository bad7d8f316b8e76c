PYTHON ?= python3
CONDA ?= micromamba

.PHONY: demo test lint lowest detectron2 vm

demo: .venv/installed
	.venv/bin/edge demo

# In order of name, so that the slow card reader tests do not start last.
test: .venv-dev/installed
	.venv-dev/bin/pytest -n 2 --dist loadfile --no-loadscope-reorder

lint: .venv-dev/installed
	.venv-dev/bin/ruff check
	.venv-dev/bin/ruff format --check
	.venv-dev/bin/mypy
	.venv-dev/bin/lint-imports --no-cache

lowest: .venv-lowest/installed
	rm -rf .venv-lowest/demo
	.venv-lowest/bin/edge demo --output .venv-lowest/demo

detectron2: .venv-detectron2/installed

vm: .venv-vm/root.img

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --editable .
	touch $@

.venv-dev/installed: pyproject.toml
	$(PYTHON) -m venv .venv-dev
	.venv-dev/bin/pip install --quiet --editable '.[export,cluster,ocr,test,lint]'
	touch $@

# Each runtime dependency at its lower bound, which must therefore name a release.
.venv-lowest/installed: pyproject.toml
	$(PYTHON) -m venv --clear .venv-lowest
	$(PYTHON) -c 'import tomllib; print(*tomllib.load(open("$<", "rb"))["project"]["dependencies"], sep="\n")' \
		| sed 's/>=/==/' >.venv-lowest/bounds.txt
	.venv-lowest/bin/pip install --quiet --constraint .venv-lowest/bounds.txt --editable .
	touch $@

.venv-vm/root.img: tests/deploy/vm/build
	$< $(@D)

.venv-detectron2/installed: pyproject.toml export/detectron2.yaml
	rm -rf .venv-detectron2
	$(CONDA) env create --yes --quiet --prefix ./.venv-detectron2 --file export/detectron2.yaml
	.venv-detectron2/bin/python -m pip install --quiet --editable '.[export]'
	touch $@
