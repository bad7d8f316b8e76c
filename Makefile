PYTHON ?= python3
CONDA ?= micromamba

.PHONY: demo test lint detectron2

demo: .venv/installed
	.venv/bin/edge demo

test: .venv-dev/installed
	.venv-dev/bin/pytest -n 2 --dist loadfile

lint: .venv-dev/installed
	.venv-dev/bin/ruff check
	.venv-dev/bin/ruff format --check
	.venv-dev/bin/mypy
	.venv-dev/bin/lint-imports --no-cache

detectron2: .venv-detectron2/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --editable .
	touch $@

.venv-dev/installed: pyproject.toml
	$(PYTHON) -m venv .venv-dev
	.venv-dev/bin/pip install --quiet --editable '.[export,cluster,test,lint]'
	touch $@

.venv-detectron2/installed: pyproject.toml export/detectron2.yaml
	rm -rf .venv-detectron2
	$(CONDA) env create --yes --quiet --prefix ./.venv-detectron2 --file export/detectron2.yaml
	.venv-detectron2/bin/python -m pip install --quiet --editable '.[export]'
	touch $@
