from datetime import datetime

from playwright.sync_api import expect

from edge.render.card import save_photo
from tests.kit import copy, ground, make_card
from tests.web.browsing import MARKUP, opened, shows

TIMES = "SELECT taken_at FROM photos ORDER BY id"


def test_a_clock_and_an_undated_photo_are_mended_and_undone(browser, edge, workspace, tmp_path):
    card = make_card(tmp_path / "card", 2, start=datetime(2000, 1, 1))
    save_photo(card / "undated.jpg", ground(9), None)
    copy(workspace, card)
    before = edge.column(TIMES), edge.archived()
    with edge.serving("serve") as server, opened(browser, server.address) as page:
        page.goto("/")
        page.get_by_text("Correct times", exact=True).click()
        page.get_by_label("was taken at").fill("23.5.2026 12:00")
        page.get_by_role("button", name="Correct the clock").click()
        shows(page, "#toast", "+9639d12h: 2 photos")
        page.goto("/photos/3")
        page.get_by_label("Date").fill("05/06/2026")
        page.get_by_label("Place").fill(MARKUP)
        page.get_by_role("button", name="Save").click()
        shows(page, "#toast", "more than one date")
        page.get_by_label("Date").fill("2026-05-24")
        page.get_by_role("button", name="Save").click()
        shows(page, "main", f"At {MARKUP}")
        assert edge.column(TIMES) == ["2026-05-23T12:00:00", "2026-05-23T12:10:00", "2026-05-24"]
        page.goto("/history")
        for left in (1, 0):
            page.wait_for_load_state()
            page.locator(".history").get_by_role("button", name="Undo").first.click()
            expect(page.locator(".history").get_by_role("button", name="Undo")).to_have_count(left)
    assert (edge.column(TIMES), edge.archived()) == before
