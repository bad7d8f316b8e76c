import re
import shutil
import zipfile

from playwright.sync_api import expect

from edge.config import Config
from edge.review.workspace import open_workspace
from tests.kit import copy, make_card
from tests.web.browsing import MARKUP, shows


def test_individuals_are_renamed_merged_split_and_undone(page, survey):
    page.goto("/individuals")
    page.get_by_role("searchbox").fill("kiv")
    page.locator(".tile:visible").click()
    shows(page, "h1", "Kivi")
    for field, name, button, title in (
        ("New name", MARKUP, "Rename", MARKUP),
        ("The same seal as", "lumi", "Merge", "Lumi"),
    ):
        page.get_by_text("Rename, merge or split").click()
        page.get_by_label(field).fill(name)
        page.get_by_role("button", name=button).click()
        expect(page.locator("h1")).to_have_text(re.compile(f"^{re.escape(title)}"))
        page.wait_for_load_state()
    page.get_by_text("Rename, merge or split").click()
    page.get_by_role("checkbox").first.check()
    page.get_by_label("Name for the ticked ones").fill("Uusi")
    page.get_by_role("button", name="Split").click()
    expect(page.get_by_role("checkbox")).to_have_count(3)
    shows(page, ".history", "Uusi is split from Lumi")
    page.locator(".history li").first.get_by_role("link", name="Individual").click()
    shows(page, "h1", "Uusi")
    page.locator(".history").get_by_role("button", name="Undo").first.click()
    shows(page, "#toast", "Undone: Uusi is split from Lumi")
    expect(page.locator("h1")).to_contain_text("Individuals")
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


def test_reports_are_downloaded(page):
    page.goto("/reports")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert "events.csv" in zipfile.ZipFile(download.value.path()).namelist()
    page.check("[value=camtrap-dp]")
    page.get_by_role("button", name="Download").click()
    expect(page.locator("#outcome")).to_contain_text("station Demo-bay: its latitude")
