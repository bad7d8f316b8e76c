import base64
import os
import shutil

import pytest

from tests.kit import Edge

PAGES = [
    "/",
    "/?look",
    "/review",
    "/photos",
    "/photos/9",
    "/stones",
    "/individuals",
    "/individuals/1",
    "/season",
    "/ask",
    "/reports",
    "/history",
]


@pytest.fixture(scope="module")
def served(demo, tmp_path_factory):
    edge = Edge(shutil.copytree(demo / "data", tmp_path_factory.mktemp("served") / "data"))
    with edge.serving("serve") as server:
        yield server


def test_every_page_answers_on_loopback_and_on_an_empty_data_folder(served, edge):
    assert served.address.startswith("http://127.0.0.1:")
    assert {served.fetch(page)[0] for page in PAGES} == {200}
    with edge.serving("serve") as empty:
        assert [page for page in PAGES if empty.fetch(page)[0] != 200] == [
            "/photos/9",
            "/individuals/1",
        ]


@pytest.mark.parametrize(
    ("path", "body", "headers"),
    [
        ("/api/individuals", None, {"Host": "rebound.example:9464"}),
        ("/pictures/photo/2", None, {"Sec_Fetch_Site": "cross-site", "Sec_Fetch_Dest": "image"}),
        ("/api/individuals", None, {"Sec_Fetch_Site": "same-site", "Sec_Fetch_Dest": "script"}),
        ("/api/seals/1/dismiss", b"{}", {}),
        ("/api/seals/1/dismiss", b"{}", {"X_Reviewer": "a", "Origin": "http://127.0.0.1:1"}),
    ],
)
def test_another_site_can_neither_read_nor_change(served, path, body, headers):
    assert served.fetch(path, body, **headers)[0] == 403


@pytest.mark.parametrize(
    "path",
    [
        "/static/../../config.py",
        "/static/%2e%2e/site.py",
        "/pictures/photo/999",
        "/pictures/photo/..%2f..%2fedge.db",
        "/pictures/photo/2?frame=x&size=-1/../..",
    ],
)
def test_only_our_own_pictures_can_be_fetched(served, path):
    status, text = served.fetch(path)
    assert status == 404 or "JFIF" in text[:12]


@pytest.mark.parametrize(
    ("path", "content", "reason"),
    [
        ("/photos/2/count", {"count": -1, "seen": 1}, "Count: -1 is too small. Give at least 0"),
        ("/photos/2/missed", {"outline": [[1, 1]]}, "[[1, 1]] is too short. Give at least 3 items"),
        (f"/photos/{10**30}/count", {}, "A number is too large. Give one of at most 18 digits"),
        ("/individuals/1/rename", {"name": " "}, "' ' is too short. Give at least 1 character"),
        ("/sightings/confirm", [], "[] is not a set of 'key: value' entries"),
    ],
)
def test_a_bad_request_gets_its_reason(served, path, content, reason):
    status, answer = served.api(path, content)
    assert (status, answer["error"][-len(reason) :]) == (400, reason)


def test_any_other_address_needs_a_password(survey):
    assert (
        "needs a password"
        in survey.start("serve", "--host", "0.0.0.0", stderr=-1, text=True).communicate()[1]
    )
    with survey.serving("serve", env=os.environ | {"EDGE_PASSWORD": "norppa-ä-2026"}) as server:

        def status(password):
            return server.fetch(
                "/", Authorization=f"Basic {base64.b64encode(f'Aino:{password}'.encode()).decode()}"
            )[0]

        assert (
            server.fetch("/pictures/photo/2")[0],
            server.fetch("/metrics")[0],
            status("norppa-ä-2026"),
        ) == (401, 200, 200)
        assert [status("wrong") for _ in range(11)] == [401] * 10 + [429]
