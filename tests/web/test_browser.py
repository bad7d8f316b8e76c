import os
import re
import shutil
import zipfile

import pytest
from playwright.sync_api import expect, sync_playwright

from edge.config import Config
from edge.review.workspace import open_workspace
from tests.kit import copy, make_card, program

MARKUP = "<img src=x onerror=alert(1)>Вера"
expect.set_options(timeout=30_000)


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
    """Set SCREENSHOTS to a folder to keep each test's last view."""
    with (
        survey.serving("serve") as server,
        browser.new_context(base_url=server.address, has_touch=True) as context,
    ):
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog))
        page.on(
            "request",
            lambda one: (
                one.url.startswith((server.address, "data:", "blob:")) or faults.append(one.url)
            ),
        )
        yield page
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=f"{folder}/{request.node.name}.png")
        assert not faults


def shows(page, selector, text):
    """A page's text arrives before its script does, and only then do its keys and forms work."""
    expect(page.locator(selector)).to_contain_text(text)
    page.wait_for_load_state()


def press(page, key, then):
    """Keys are held for a moment after the candidates have changed."""
    expect(page.locator("#review[aria-busy=true]")).to_have_count(0)
    page.keyboard.press(key)
    expect(page.locator("main")).to_contain_text(then)
    page.wait_for_load_state("networkidle")


def test_a_review_by_keyboard(page, survey):
    page.goto("/review")
    page.fill("#reviewer", "Äijä")
    page.locator("h1").click()
    expect(page.locator("#candidate-caption")).to_contain_text("Kaisla")
    expect(page.locator("#candidates button")).to_have_count(5)
    assert page.locator("#seal .spot").count() == page.locator("#candidate .spot").count() > 20
    page.keyboard.press("r")
    expect(page.locator("[data-view=right]")).to_have_attribute("aria-pressed", "true")
    press(page, "y", "2026-05-18 10:00")
    press(page, "x", "2026-05-18 13:00")
    press(page, "z", "2026-05-18 10:00")
    page.keyboard.press("/")
    page.fill("#query", "lum")
    press(page, "Enter", "Lumi")
    press(page, "y", "5 to review")
    press(page, "c", "4 to review")
    press(page, "s", "2026-05-18 16:00")
    page.keyboard.press("/")
    page.fill("#query", MARKUP)
    press(page, "Enter", "2026-05-18 20:00")
    press(page, "n", "2026-05-19 08:00")
    expect(page.locator("#candidate-caption")).to_contain_text(MARKUP)
    reviews = survey.sql(
        "SELECT review, substr(name, 1, 5), view FROM sightings LEFT JOIN individuals ON"
        " individuals.id = individual_id ORDER BY first_at, review"
    )
    assert [row[:2] for row in reviews] == [
        ("confirmed", "Kaisl"),
        ("confirmed", "Lumi"),
        ("cannot tell", None),
        ("pending", None),
        ("confirmed", "<img "),
        ("confirmed", "Seal-"),
        ("pending", None),
    ]
    assert (reviews[0][2], survey.column("SELECT DISTINCT made_by FROM decisions")) == (
        "right",
        ["Äijä"],
    )


def test_a_second_reviewer_is_told_what_the_first_did(page, survey):
    other = page.context.new_page()
    for one in (page, other):
        one.goto("/review")
        expect(one.locator("#candidate-caption")).to_contain_text("Kaisla")
    press(other, "y", "2026-05-18 10:00")
    page.keyboard.press("x")
    expect(page.locator("#toast")).to_contain_text("is Kaisla")
    expect(page.locator("#verdict")).to_have_text("confirmed")
    assert survey.count("decisions") == 1


def test_a_tablet_can_join_split_and_zoom(page):
    page.set_viewport_size({"width": 820, "height": 1180})
    page.goto("/review")
    page.get_by_role("button", name="Join").tap()
    expect(page.locator("#about")).to_contain_text("5 frames")
    page.locator("#frames button").last.tap()
    page.get_by_role("button", name="Split").tap()
    expect(page.locator("#about")).to_contain_text("3 frames")
    page.locator("#seal").tap()
    assert page.locator("#seal img").bounding_box()["width"] > 820
    assert page.evaluate("document.documentElement.scrollWidth") == 820


def test_a_photo_is_corrected(page, survey):
    page.goto("/photos?shows=empty")
    expect(page.locator(".tile")).to_have_count(6)
    page.locator(".tile").first.click()
    shows(page, "h1", "IMG_0001")
    page.get_by_role("button", name="Mark a missed seal").click()
    page.mouse.move(200, 400)
    page.mouse.down()
    for point in ((400, 380), (420, 480), (210, 500)):
        page.mouse.move(*point, steps=4)
    page.mouse.up()
    shows(page, ".finds", "marked by a person")
    page.keyboard.press("ArrowRight")
    shows(page, "h1", "IMG_0002")
    page.get_by_role("button", name="A stone, always").click()
    shows(page, ".finds", "not a seal")
    page.get_by_label("Seals").fill("3")
    page.get_by_role("button", name="Correct the count").click()
    expect(page.locator("#toast")).to_contain_text("has 3 seals")
    assert survey.column("SELECT seal_count FROM photos ORDER BY taken_at LIMIT 4") == [1, 3, 0, 0]


def test_individuals_are_renamed_merged_split_and_undone(page, survey):
    page.goto("/individuals")
    page.get_by_role("searchbox").fill("kiv")
    page.locator(".tile:visible").click()
    shows(page, "h1", "Kivi")
    for field, name, button, title in (
        ("New name", MARKUP, "Rename", MARKUP),
        ("The same seal as", "lumi", "Merge", "Lumi"),
    ):
        page.get_by_label(field).fill(name)
        page.get_by_role("button", name=button).click()
        shows(page, "h1", title)
    page.get_by_role("checkbox").first.check()
    page.get_by_label("Name for the ticked ones").fill("Uusi")
    page.get_by_role("button", name="Split").click()
    expect(page.get_by_role("checkbox")).to_have_count(3)
    page.goto("/history")
    page.get_by_role("button", name="Undo").first.click()
    expect(page.locator(".undone")).to_contain_text("Uusi is split from Lumi")
    assert survey.count("individuals WHERE provisional = 0 AND name_key IS NOT NULL") == 5


def test_cards_are_live_and_can_be_assigned(page, survey, tmp_path):
    page.goto("/")
    expect(page.locator("#card-1 .verdict")).to_contain_text("Safe to wipe")
    (make_card(tmp_path / "NO NAME") / "cut.jpg").write_bytes(b"\xff\xd8")
    survey("run", tmp_path / "NO NAME", exit_code=3)
    card = page.locator("#card-2")
    expect(card).to_contain_text("cut.jpg")
    card.get_by_role("combobox").fill("Luoto")
    card.get_by_role("button", name="Assign").click()
    expect(card.locator(".verdict")).to_contain_text("Luoto")
    (tmp_path / "NO NAME/more.txt").write_text("new")
    expect(card).to_contain_text("Do not wipe: 1 file is not copied")
    (survey.data / "archive").rename(tmp_path / "gone")
    expect(page.locator("#problems")).to_contain_text("Mount its disk")
    expect(page.locator("main")).not_to_contain_text("Safe to wipe")


def test_cards_do_not_stay_green_while_the_service_is_silent(page):
    page.goto("/")
    status = page.locator("#card-1 .verdict")
    expect(status).to_contain_text("Safe to wipe")
    held = []
    page.route(re.compile(r"\?look"), lambda route: held.append(route))
    expect(status).to_contain_text("Unknown: do not wipe", timeout=7000)
    expect(page.locator("#problems")).to_contain_text("has not answered")
    page.unroute_all(behavior="ignoreErrors")
    # A slow answer must not put off the next question.
    expect(status).to_contain_text("Safe to wipe", timeout=8000)
    assert len(held) == 1


def test_a_pulled_card_shows_what_is_missing_and_can_be_closed(page, survey, tmp_path):
    with open_workspace(Config(data=survey.data)) as workspace:
        copy(workspace, make_card(tmp_path / "Luoto", 35), batches=1)
    shutil.rmtree(tmp_path / "Luoto")
    page.goto("/")
    card = page.locator("#card-2")
    expect(card).to_contain_text("3 files are not copied. Put it back")
    card.get_by_role("button", name="Close this import").click()
    expect(card.locator(".verdict")).to_contain_text("Closed")
    assert survey.cards()[1]["state"] == "closed"


def test_a_dropped_photo_is_identified(page, demo):
    page.goto("/ask")
    page.set_input_files("#file", demo / "output.txt")
    expect(page.locator("#toast")).to_contain_text("output.txt: Not a JPEG")
    page.set_input_files("#file", demo / "Demo-bay/DCIM/100MEDIA/IMG_0006.JPG")
    expect(page.locator(".candidate").first).to_contain_text("Lumi")


def test_reports_are_downloaded(page):
    page.goto("/reports")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert "events.csv" in zipfile.ZipFile(download.value.path()).namelist()
    page.check("[value=camtrap-dp]")
    page.get_by_role("button", name="Download").click()
    expect(page.locator("#outcome")).to_contain_text("station Demo-bay: its latitude")
