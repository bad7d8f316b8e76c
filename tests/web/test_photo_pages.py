"""The Photos, Stones and Stations pages, and every page on a phone."""

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from tests.kit import ground
from tests.web.browsing import shows


def count(data, photo):
    return data.column("SELECT seal_count FROM photos WHERE id = ?", photo)[0]


def drag(tab, points):
    tab.mouse.move(*points[0])
    tab.mouse.down()
    for point in points[1:]:
        tab.mouse.move(*point, steps=3)
    tab.mouse.up()


def corners(box):
    left, top = box["x"], box["y"]
    right, bottom = left + box["width"], top + box["height"]
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def test_earlier_and_later_keep_to_the_search(tab):
    tab.goto("/photos?shows=seals&to=2026-05-18")
    names = [text[-12:] for text in tab.locator(".tile > .quiet").all_inner_texts()]
    tab.locator(".tile").first.click()
    for key, order in (("ArrowRight", names), ("ArrowLeft", names[::-1])):
        for name in order:
            shows(tab, "h1", name)
            tab.keyboard.press(key)
        expect(tab.locator("#next" if order is names else "#previous")).to_have_count(0)
    assert len(names) == 9


def test_false_outlines_are_counted_away_and_one_is_redrawn(tab, data):
    tab.goto("/photos/9")
    tab.get_by_label("Seals").fill("0")
    tab.get_by_role("button", name="Correct the count").click()
    shows(tab, "#sum", "0 outlined")
    tab.keyboard.press("d")
    drag(tab, [(300, 300), (305, 300), (305, 305), (300, 305)])
    expect(tab.locator("#save")).to_be_hidden()
    drag(tab, corners(tab.locator("polygon.dismissed").first.bounding_box()))
    tab.get_by_role("button", name="Save this outline").click()
    shows(tab, ".finds", "marked by a person")
    expect(tab.locator("polygon.dismissed")).to_have_count(2)
    assert count(data, 9) == 1
    tab.locator("#toast").get_by_role("button", name="Undo").click()
    shows(tab, "#sum", "0 outlined")


def test_an_outline_is_clicked_and_dismissed_once_while_zoomed(tab, data):
    tab.goto("/photos/9")
    width = tab.locator("#canvas img").bounding_box()["width"]
    tab.keyboard.press("+")
    tab.locator("polygon").last.click()
    expect(tab.locator(".finds li").last).to_have_class("selected")
    tab.locator(".finds .selected").get_by_role("button", name="Not a seal").dblclick()
    shows(tab, "#sum", "1 outlined")
    assert tab.locator("#canvas img").bounding_box()["width"] > 1.9 * width
    assert data.count("decisions WHERE undone_at IS NULL") == 1
    tab.get_by_role("button", name="A seal after all").click()
    shows(tab, "#sum", "2 outlined")


def test_a_person_is_marked_and_a_dismissed_stone_is_listed(tab, data):
    tab.goto("/photos/2")
    tab.get_by_role("button", name="Shows a person").click()
    shows(tab, "#people [aria-pressed=true]", "Shows a person")
    tab.get_by_role("button", name="A stone, always").click()
    shows(tab, ".finds", "not a seal")
    tab.get_by_role("link", name="Stones").click()
    shows(tab, ".history", "IMG_0002")
    tab.get_by_role("button", name="Undo").click()
    shows(tab, "#toast", "Undone")
    assert count(data, 2) == 1


def test_every_page_fits_a_phone(tab):
    tab.set_viewport_size({"width": 390, "height": 800})
    tab.goto("/")
    expect(tab.locator(".days")).to_contain_text("Photos of 2026-05-18 to 2026-05-19")
    assert tab.locator(".meter").first.evaluate("meter => meter.offsetHeight") < 70
    paths = tab.locator(".top nav a").evaluate_all("links => links.map(link => link.pathname)")
    for path in (*paths, "/review/sheets", "/photos/9", "/individuals/1"):
        assert tab.goto(path).ok
        if path.startswith("/review"):
            tab.wait_for_selector("#desk:not([disabled])")
        assert tab.evaluate("document.documentElement.scrollWidth") == 390, path


@pytest.mark.parametrize("width", [390, 820, 1024, 1200])
def test_the_link_to_every_page_is_in_view(tab, width):
    tab.set_viewport_size({"width": width, "height": 800})
    tab.goto("/")
    expect(tab.locator(".top nav a").last).to_be_in_viewport(ratio=1)


def test_a_station_gets_its_position_from_a_form(tab, data):
    tab.goto("/stations")
    station = tab.locator("article", has_text="Demo-bay")
    station.get_by_label("Latitude").fill("61,75")
    station.get_by_role("button", name="Add").click()
    expect(tab.locator("#toast")).to_contain_text("both latitude and longitude")
    station.get_by_label("Longitude").fill("28.9")
    station.get_by_label("UTC offset").fill("+3")
    station.get_by_role("button", name="Add").click()
    shows(tab, "#toast", "is saved")
    station.get_by_label("Start").first.fill("17.5.2026")
    station.get_by_role("button", name="Save").click()
    expect(station.get_by_label("Start").first).to_have_attribute("value", "2026-05-17")
    stored = "SELECT station, latitude, longitude, utc_offset FROM deployments"
    assert data.sql(stored) == [("Demo-bay", 61.75, 28.9, "+03:00")]
    tab.wait_for_load_state()
    station.get_by_text("Add another deployment").click()
    station.get_by_role("button", name="Add").click()
    expect(tab.locator("#toast")).to_contain_text("overlap")
    station.get_by_text("Remove this deployment").click()
    station.get_by_role("button", name="Remove").click()
    shows(tab, "#toast", "is removed")
    assert not data.sql(stored)


def test_every_frame_of_a_video_can_be_reached(tab, data, tmp_path):
    video = cv2.VideoWriter(str(tmp_path / "a.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 2, (320, 48))
    for frame in range(6):
        video.write(np.ascontiguousarray(ground(frame)))
    video.release()
    data("run", tmp_path / "a.avi")
    tab.goto(f"/photos/{data.column('SELECT max(id) FROM photos')[0]}")
    expect(tab.locator(".moments a")).to_have_count(3)
    tab.keyboard.press(".")
    shows(tab, ".moments [aria-current]", "0:01")
    expect(tab.locator("#canvas")).to_have_attribute("data-frame", "2")
