from playwright.sync_api import expect

from tests.web.browsing import press, ready, shows


def test_the_samples_are_checked_by_keyboard(tab, data):
    query = "SELECT id FROM photos WHERE (model_count > 0) = ? ORDER BY sha256"
    empty, with_seals = data.column(query, 0), data.column(query, 1)

    def at(photo_id):
        expect(tab.locator("#canvas")).to_have_attribute("data-photo", str(photo_id))

    tab.goto("/record")
    shows(tab, "[data-pool=empty]", "Too little to tell")
    tab.click("[data-pool=empty] a")
    at(empty[0])
    press(tab, "n", "is empty")
    at(empty[1])
    press(tab, "z", "Undone")
    at(empty[0])
    press(tab, "2", "has 2 seals")
    press(tab, "c", "too unclear")
    tab.goto("/record")
    shows(tab, "[data-pool=empty]", "Checked at random: 2. Showed a seal: 1.")

    tab.click("[data-pool=seals] a")
    press(tab, "a", "checked and right")
    at(with_seals[1])
    press(tab, "1", "not a seal")
    ready(tab)
    tab.goto("/record")
    shows(tab, "[data-pool=seals]", "dismissed 1 outline")
