import shutil

import pytest
from playwright.sync_api import sync_playwright

from edge.store import decisions, staleness
from tests.kit import Edge, program, wait_for
from tests.review.helpers import reviewing
from tests.web.browsing import opened


@pytest.fixture(scope="module")
def browser():
    quiet = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=quiet)


@pytest.fixture
def page(browser, survey, request):
    """On a server of its own. Set SCREENSHOTS to a folder to keep each test's last view."""
    with (
        survey.serving("serve") as server,
        opened(browser, server.address, keep_as=request.node.name) as page,
    ):
        yield page


@pytest.fixture(scope="module")
def shared_server(demo, tmp_path_factory):
    data = Edge(shutil.copytree(demo / "data", tmp_path_factory.mktemp("shared") / "data"))
    with data.serving("serve") as server:
        yield data, server


@pytest.fixture
def data(shared_server):
    """The demo's data behind a shared server. A test's decisions are undone after it."""
    data, _ = shared_server
    yield data
    with reviewing(data) as reviewer:
        reviewer.undo_all(decisions.history(reviewer.store, 1000))
        reviewer.store.change("DELETE FROM unticked")
        wait_for(
            lambda: (
                not data.count("poses WHERE sighting_id IS NULL")
                and not staleness.count_stale(reviewer.store)
            )
        )


@pytest.fixture
def tab(browser, shared_server, data, request):
    with opened(browser, shared_server[1].address, keep_as=request.node.name) as page:
        yield page
