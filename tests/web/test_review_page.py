"""Quick, careless use of the review pages. No test reloads, since a reviewer does not."""

import pytest
from playwright.sync_api import expect

from edge.review import sightings
from tests.kit import wait_for
from tests.review.helpers import individual, reviewing, seen
from tests.web.browsing import MARKUP, opened, press, ready, shows

KNOWN = "/review?verdict=likely known"


def saved(data):
    """Each decision in force, as its photo's number and its name or kind."""
    return data.sql(
        """SELECT CAST(substr(summary, 5, 4) AS INT), coalesce(name, kind) FROM decisions
        LEFT JOIN individuals ON individuals.id = individual_id
        WHERE undone_at IS NULL ORDER BY decisions.id"""
    )


def open_sighting(tab, data, photo):
    with reviewing(data) as aino:
        tab.goto(f"/review?sighting={seen(aino, photo).sighting}")
    ready(tab)


def lose_answers(tab, path):
    """The server applies the request, but the page never hears of it."""
    tab.route(path, lambda route: (route.fetch(), route.abort()), times=1)


def test_a_review_by_keyboard(tab, data):
    open_sighting(tab, data, 2)
    expect(tab.locator("#candidate-caption")).to_contain_text("matched keypoints")
    assert tab.locator("#seal .spot").count() == tab.locator("#candidate .spot").count() > 20
    press(tab, "b")
    tab.keyboard.type("tPup\n")
    expect(tab.locator("#about")).to_contain_text("pup")
    press(tab, "y", "6 to review")
    expect(tab.locator("#where")).to_contain_text("Demo-bay")
    first = tab.locator("#review").get_attribute("data-sighting")
    press(tab, "s")
    expect(tab.locator("#review")).not_to_have_attribute("data-sighting", first)
    press(tab, "c", "5 to review")
    press(tab, "x", "4 to review")
    assert [kind for _, kind in saved(data)] == [
        "note",
        "Kaisla",
        "cannot tell",
        "not a seal",
    ]
    assert data.column("SELECT view FROM sightings WHERE individual_id") == ["belly"]


def test_confirm_undo_and_confirm_at_once_saves_the_same_seal(tab, data):
    open_sighting(tab, data, 2)
    made = data.count("decisions")
    for key in "yzy":
        tab.keyboard.press(key)
    wait_for(lambda: tab.wait_for_timeout(10) or data.count("decisions") == made + 2)
    assert saved(data) == [(2, "Kaisla")]
    press(tab, "z", "Undone")
    press(tab, "y", "6 to review")
    assert saved(data) == [(2, "Kaisla")]


def test_a_double_click_or_a_double_press_decides_once(tab, data):
    tab.goto(KNOWN)
    tab.get_by_role("button", name="This seal").dblclick(delay=60)
    expect(tab.locator("#pending")).to_have_text("4 to review")
    ready(tab)
    x, y = (tab.locator("#not-a-seal").bounding_box()[side] + 9 for side in "xy")
    tab.mouse.click(x, y, click_count=1)
    expect(tab.locator("#pending")).to_have_text("3 to review")
    ready(tab)
    tab.mouse.move(x, y)
    tab.mouse.down(click_count=2)  # the second half of a slow double click
    tab.mouse.up(click_count=2)
    tab.keyboard.type("cc")
    expect(tab.locator("#pending")).to_have_text("2 to review")
    ready(tab)
    assert [kind for _, kind in saved(data)][1:] == ["not a seal", "cannot tell"]


def test_a_stranger_who_was_just_named_is_not_new_again(tab, data):
    tab.goto("/review")
    expect(tab.locator("#verdict")).to_have_text("likely new")
    press(tab, "/")
    tab.keyboard.type(f"{MARKUP}\n")
    expect(tab.locator("#confirm")).to_contain_text(MARKUP)
    with tab.expect_response("**/next?*") as following:
        press(tab, "y", "6 to review")
    assert following.value.json()["left"]["strangers"] == 0
    assert following.value.json()["sighting"]["verdict"] == "likely known"
    with reviewing(data) as aino:
        other = seen(aino, 16 if saved(data)[0][0] == 12 else 12)
    # What N sends from a page that still says "likely new".
    answer = tab.request.post(
        "/api/sightings/new", data={"seen": vars(other)}, headers={"X-Reviewer": "Aino"}
    )
    assert (answer.status, MARKUP in answer.json()["error"]) == (409, True)
    assert len(saved(data)) == 1


def test_an_open_sighting_follows_the_catalogue(tab, data):
    open_sighting(tab, data, 16)
    with reviewing(data, "Boris") as boris:
        sightings.confirm_new(boris, seen(boris, 12), "Vieras")
    expect(tab.locator("#verdict")).to_have_text("likely known")
    press(tab, "y", "is Vieras")


def test_a_network_cut_neither_doubles_a_decision_nor_undoes_another(tab, data):
    tab.goto(KNOWN)
    press(tab, "y", "4 to review")
    ready(tab)
    lose_answers(tab, "**/not_a_seal")
    tab.route("**/sighting?*", lambda route: route.abort())  # or the page would find out by itself
    press(tab, "x", "does not answer")
    press(tab, "x", "3 to review")
    tab.unroute("**/sighting?*")
    both = saved(data)
    assert len(both) == 2
    tab.route("**/undo", lambda route: route.abort(), times=1)
    press(tab, "z", "does not answer")
    expect(tab.locator("#pending")).to_have_text("3 to review")
    assert saved(data) == both
    press(tab, "z", "Undone")
    assert saved(data) == both[:1]


def test_two_reviewers_get_different_sightings_and_never_overwrite_unseen(
    browser, shared_server, tab, data
):
    open_sighting(tab, data, 2)
    tab.route("**/sighting?*", lambda route: route.abort())  # so that her page is out of date
    with opened(browser, shared_server[1].address, "Boris") as boris:
        open_sighting(boris, data, 2)
        press(boris, "y", "6 to review")
        tab.keyboard.press("x")
        expect(tab.locator("#toast")).to_contain_text("Boris has just decided")
        tab.unroute("**/sighting?*")
        expect(tab.locator("#decided")).to_contain_text("Boris has decided: Kaisla")
        expect(tab.locator("#decided")).to_be_visible()
        for key in "xyn":
            press(tab, key)
        press(tab, "s", "6 to review")
        ready(boris)
        hers, his = (
            page.locator("#review").get_attribute("data-sighting") for page in (tab, boris)
        )
        assert hers != his
        assert saved(data) == [(2, "Kaisla")]
        open_sighting(boris, data, 2)
        press(boris, "e")
        press(boris, "c", "cannot tell")


def test_search_keeps_every_letter_knows_new_names_and_shows_spots(tab, data):
    open_sighting(tab, data, 2)
    tab.keyboard.type("/kivi\n")
    expect(tab.locator("#candidate-caption")).to_contain_text("Kivi")
    with reviewing(data, "Boris") as boris:
        sightings.confirm_new(boris, seen(boris, 14), "Uusi")
    tab.keyboard.type("/uus\n")
    expect(tab.locator("#candidate-caption")).to_contain_text("Uusi")
    tab.keyboard.type("/kaisla\n")
    expect(tab.locator(".photos button")).to_have_count(2)
    assert tab.locator("#candidate .spot").count() > 20
    press(tab, "ArrowDown")
    expect(tab.locator(".photos button").last).to_have_attribute("aria-pressed", "true")
    assert saved(data) == [(14, "Uusi")]


def test_a_tablet_joins_after_a_look_and_splits_and_gets_new_candidates(tab, data):
    tab.set_viewport_size({"width": 820, "height": 1180})
    open_sighting(tab, data, 2)
    tab.get_by_role("button", name="Join").tap()
    expect(tab.locator("#candidate-caption")).to_contain_text("The sighting of 2026-05-18 10:00")
    assert not saved(data)
    tab.get_by_role("button", name="Join the two").tap()
    expect(tab.locator("#about")).to_contain_text("5 frames")
    expect(tab.locator("#candidates")).to_contain_text("Lumi")
    tab.locator("#frames button").last.tap()
    tab.get_by_role("button", name="Split").tap()
    expect(tab.locator("#about")).to_contain_text("3 frames")
    expect(tab.locator("#verdict")).to_have_text("likely known")
    expect(tab.locator("#candidate-caption")).to_contain_text("Kaisla")
    tab.locator("#seal").tap()
    assert tab.locator("#seal img").bounding_box()["width"] > 820


def test_a_name_is_asked_for_before_the_first_decision(browser, shared_server, data):
    with opened(browser, shared_server[1].address, "") as tab:
        tab.goto(KNOWN)
        press(tab, "y", "What is your name?")
        tab.keyboard.press("Escape")
        expect(tab.locator("#toast")).to_contain_text("Not saved")
        press(tab, "y", "What is your name?")
        tab.keyboard.type("Äijä\n")
        expect(tab.locator("#pending")).to_have_text("4 to review")
        tab.locator("#reviewer").click()
        tab.keyboard.type(" Y\n")
        press(tab, "y", "3 to review")
    assert data.column("SELECT made_by FROM decisions WHERE undone_at IS NULL") == [
        "Äijä",
        "Äijä Y",
    ]


def test_sheets_confirm_the_ticked_at_once_with_one_undo(tab, data):
    tab.goto("/review/sheets")
    expect(tab.locator(".member input:checked")).to_have_count(5)
    # Pisara's new frame resembles the stranger a little, which would make it a possible match.
    pisara = tab.locator(".group", has_text="Pisara")
    pisara.get_by_label("Enlarge").click()
    expect(tab.locator("#candidate-caption")).to_contain_text("matched keypoints")
    tab.keyboard.press("y")  # not while the sheet is covered
    tab.keyboard.press("Escape")
    pisara.locator(".member label").click()
    expect(tab.locator("#confirm")).to_contain_text("Confirm 4 sightings")
    press(tab, "y", "Strangers that match each other")
    assert {name for _, name in saved(data)} == {"Kaisla", "Aalto", "Lumi", "Usva"}
    press(tab, "z", "Undone: 4 decisions")
    assert not saved(data)
    expect(tab.locator(".member input:checked")).to_have_count(4)
    press(tab, "y", "Strangers that match each other")
    tab.get_by_label("Name of the new seal").fill("Vieras")
    tab.keyboard.press("Enter")
    expect(tab.locator("#confirm")).to_contain_text("2 sightings")
    press(tab, "y", "No sheet is left")
    assert sorted(saved(data)[4:]) == [(12, "Vieras"), (16, "Vieras")]
    expect(tab.locator("#pending")).to_have_text("1 to review")


def test_a_sheet_saves_nothing_unseen_or_overtaken(tab, data):
    tab.set_viewport_size({"width": 390, "height": 640})
    tab.goto("/review/sheets")
    expect(tab.locator("#confirm")).to_contain_text("See the rest")
    press(tab, "y")
    assert not saved(data)
    for member in tab.locator(".member").all():
        member.evaluate("tile => tile.scrollIntoView({block: 'center'})")
        tab.wait_for_function("tile => tile.member.looked", arg=member.element_handle())
    tab.locator(".group", has_text="Lumi").get_by_role("checkbox").uncheck()
    with reviewing(data, "Boris") as boris:
        sightings.confirm(boris, seen(boris, 2), individual(boris, "Kivi"))
    press(tab, "y", "Boris has just decided")
    expect(tab.locator(".group", has_text="Kaisla")).to_have_count(0)
    expect(tab.locator(".group", has_text="Lumi").locator(":checked")).to_have_count(0)
    assert saved(data) == [(2, "Kivi")]


def test_false_seals_are_dismissed_together(tab, data):
    tab.goto("/review/sheets?kind=false")
    expect(tab.locator("#confirm")).to_contain_text("None of these")
    press(tab, "a", "Not seals: 2 sightings")
    press(tab, "y", "No sheet is left")
    assert data.count("photos WHERE seal_count < model_count") == 2


def test_history_shows_pictures_and_what_is_superseded(tab, data):
    with reviewing(data) as aino:
        for name in ("Kivi", "Kaisla"):
            sightings.confirm(aino, seen(aino, 2), individual(aino, name))
    tab.goto("/history")
    latest, earlier = tab.locator(".history li").all()[:2]
    expect(earlier).to_contain_text("superseded")
    expect(latest).to_contain_text("Demo-bay")
    expect(latest).not_to_contain_text("superseded")
    tab.wait_for_function("() => document.querySelector('.history img').naturalWidth")
    latest.get_by_role("button", name="Undo").dblclick()
    shows(tab, "#toast", "Undone")
    expect(earlier).not_to_contain_text("superseded")
    earlier.get_by_role("link", name="Individual").click()
    shows(tab, "h1", "Kivi")


def test_a_dropped_photo_is_shown_beside_its_candidates(tab, demo):
    tab.goto("/ask")
    tab.set_input_files("#file", demo / "output.txt")
    expect(tab.locator("#toast")).to_contain_text("output.txt: Not a JPEG")
    tab.set_input_files("#file", demo / "Demo-bay/DCIM/100MEDIA/IMG_0006.JPG")
    expect(tab.locator("#candidate-caption")).to_contain_text("Lumi")
    expect(tab.locator(".photos button")).to_have_count(2)
    assert tab.locator("#seal .spot").count() == tab.locator("#candidate .spot").count() > 20


@pytest.mark.parametrize("query", ["station=-", "to=2026-05-17", "verdict=cannot tell"])
def test_the_queue_is_filtered(shared_server, data, query):
    api = shared_server[1].api
    assert api(f"/sightings/next?desk=Aino&{query.replace(' ', '+')}")[1]["sighting"] is None
    assert api("/sightings/next?desk=Aino&station=Demo-bay&from=2026-05-19")[1]["left"]["all"] == 1
