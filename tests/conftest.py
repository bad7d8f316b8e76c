import os
import shutil

import pytest
from hypothesis import settings

from edge.config import Config
from edge.review.workspace import open_workspace
from tests.kit import Edge

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.register_profile("long", deadline=None, max_examples=5000, database=None)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture(autouse=True)
def _no_settings_from_outside(monkeypatch, tmp_path):
    for name in ("EDGE_DATA", "EDGE_PASSWORD", "NOTIFY_SOCKET"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "home/config"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "home/data"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"no skip is allowed: {report.longrepr}"
    return report


@pytest.fixture
def edge(tmp_path):
    return Edge(tmp_path / "data")


@pytest.fixture
def workspace(edge):
    with open_workspace(Config(data=edge.data)) as opened:
        yield opened


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The demo's folder, with its output. Tests only read it."""
    folder = tmp_path_factory.mktemp("demo")
    (folder / "output.txt").write_text(Edge(folder / "data")("demo", "--output", folder).stdout)
    return folder


@pytest.fixture
def survey(demo, edge):
    """A copy of the demo's data folder, to change at will."""
    shutil.copytree(demo / "data", edge.data, dirs_exist_ok=True)
    return edge
