"""The Season and Reports pages, on a phone."""

import pytest
from playwright.sync_api import expect

SPILL = "document.documentElement.scrollWidth - innerWidth"
SMALLEST_TEXT = "texts => Math.min(...texts.map(text => text.getBoundingClientRect().height))"


@pytest.fixture
def phone(tab):
    tab.set_viewport_size({"width": 390, "height": 800})
    return tab


def test_a_seasons_figures_can_be_read_without_a_mouse(phone):
    phone.goto("/season")
    assert phone.evaluate(SPILL) == 0
    assert phone.locator(".plot text").evaluate_all(SMALLEST_TEXT) >= 12
    phone.get_by_text("Each day in figures").click()
    expect(phone.get_by_role("row", name="2026-05-19 1 100 1 0")).to_be_visible()
    phone.get_by_role("link", name="2025").click()
    expect(phone.locator(".headline")).to_contain_text("6 individuals: 0 new, 6 known")
    phone.goto("/season?from=2030-01-01")
    expect(phone.locator(".empty")).to_contain_text("no dated photo in this selection")


def test_reports_fit_and_speak_of_their_own_fields(phone):
    def download():
        phone.get_by_role("button", name="Download").click()
        return expect(phone.locator("#outcome"))

    phone.goto("/reports")
    phone.fill("[name=from]", "2030-01-01")
    download().to_contain_text("from 2030-01-01, so nothing was written")
    phone.fill("[name=to]", "2026-01-01")
    download().to_contain_text("From, 2030-01-01, is after To, 2026-01-01")
    phone.goto("/reports")
    phone.check("[value=camtrap-dp]")
    download().to_contain_text("“Project title”")
    expect(phone.locator("#outcome")).not_to_contain_text("--")
    right_edges = "fields => Math.max(...fields.map(field => field.getBoundingClientRect().right))"
    assert phone.locator("#report :is(label, select, input)").evaluate_all(right_edges) < 380
    phone.check("[value=annual]")
    download().to_contain_text("Saved as seal-edge-annual.html")
