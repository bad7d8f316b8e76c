from playwright.sync_api import expect

from tests.catalogue.test_enrolment import lab
from tests.web.browsing import MARKUP, shows


def test_details_and_photos_are_edited_on_an_individuals_page(tab, data):
    (lumi,) = data.column("SELECT id FROM individuals WHERE name = 'Lumi'")
    tab.goto(f"/individuals/{lumi}")
    shows(tab, "main", "Left: missing")
    tab.get_by_text("Edit the details").click()
    tab.get_by_label("Sex").select_option("female")
    for label, text in {"Mother": "usva", "A new field": MARKUP, "Its value": "red"}.items():
        tab.get_by_label(label).fill(text)
    tab.locator("#details button").click()
    shows(tab, ".facts", f"{MARKUP}red")
    expect(tab.locator(".facts a")).to_have_text("Usva")
    tab.get_by_text("Change", exact=True).first.click()
    tab.get_by_role("button", name="Remove from the catalogue").click()
    shows(tab, "main", "Right: 1")
    tab.locator("#toast").get_by_role("button", name="Undo").click()
    shows(tab, "main", "Right: 2")


def test_a_seal_is_picked_and_its_duplicate_is_merged_side_by_side(page, survey, demo, tmp_path):
    photos = {"Pair/two.jpg": "IMG_0009", "Empty/none.jpg": "IMG_0001"}
    survey("enroll", lab(tmp_path / "lab", demo, photos), exit_code=3)
    page.goto("/individuals/pick")
    shows(page, "h1", "Which is Empty?")
    page.keyboard.press("d")
    box = page.locator("#pick svg").bounding_box()
    page.mouse.move(box["x"] + 50, box["y"] + 50)
    page.mouse.down()
    page.mouse.move(box["x"] + 250, box["y"] + 150)
    page.mouse.up()
    shows(page, "h1", "Which is Pair?")
    page.locator("polygon[data-seal='1']").click()
    shows(page, "main", "No photo waits")
    page.get_by_role("link", name="Doubts").click()
    shows(page, "main", "2 photos new or moved")
    page.get_by_role("button", name="Check now").click()
    shows(page, "h1", "Are Pair and")
    expect(page.locator("#seal .spot").first).to_be_visible()
    page.get_by_role("button", name="One seal").first.click()
    shows(page, "main", "No likely duplicates")
    assert survey.count("individuals WHERE name = 'Pair' AND same_as") == 1


def test_a_partners_folder_is_sent_and_compared(tab, data, demo, tmp_path):
    before = data.sql("SELECT * FROM catalogue_photos")
    tab.goto("/individuals/partners")
    folder = lab(tmp_path / "Ладога", demo, {"LA-001/a.jpg": "IMG_0007"})
    tab.get_by_label("Their folder").set_input_files(folder)
    tab.get_by_role("button", name="Compare").click()
    shows(tab, ".shared", "Their LA-001 and our Lumi")
    assert tab.locator(".shared img").evaluate("img => img.decode().then(() => img.naturalWidth)")
    assert data.sql("SELECT * FROM catalogue_photos") == before
    assert not list(data.data.glob(".partner-*"))
