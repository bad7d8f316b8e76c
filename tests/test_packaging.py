"""The tests run on an editable install, which hides whatever the wheel leaves out."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]


def folder_of(package):
    top, *below = package.split(".")
    folders = SETTINGS["package-dir"]
    return ROOT / folders[package] if package in folders else ROOT.joinpath(folders[top], *below)


def test_the_wheel_takes_every_module_page_migration_and_model():
    taken = set()
    for package in SETTINGS["packages"]:
        for pattern in ("*.py", *SETTINGS["package-data"].get(package, ())):
            taken.update(folder_of(package).glob(pattern))
    wanted = {
        path
        for folder in ("edge", "export", "models")
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and path.suffix != ".pyc"
    }
    assert wanted - taken == {ROOT / "export/detectron2.yaml"}  # `make` reads it in the clone
