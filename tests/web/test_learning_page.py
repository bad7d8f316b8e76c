from edge.review.photos import dismiss
from edge.review.reviewer import Reviewer
from tests.learn.lab import LEAF, analyse, thing
from tests.web.browsing import opened, shows


def test_a_refit_is_made_looked_through_and_undone(browser, workspace, edge, tmp_path):
    analyse(workspace, tmp_path, [[thing(LEAF, seed)] for seed in range(4)])
    for detection_id in (1, 2):
        dismiss(Reviewer(workspace.store, "Aino"), detection_id)
    with edge.serving("serve") as server, opened(browser, server.address) as page:
        page.goto("/learning")
        page.click("text=Learn from our decisions")
        shows(page, "main", "It dismisses 2 outlines")
        page.click(".refitted a")
        shows(page, ".finds", "not a seal by the refit")
        page.click("text=A seal after all")
        shows(page, "#toast", "is a seal after all")
        page.goto("/learning")
        page.click("text=Undo the refit")
        shows(page, "#toast", "brings back 1 outline")
        shows(page, "main", "Ended by Aino")
    assert edge.count("seals") == 2
