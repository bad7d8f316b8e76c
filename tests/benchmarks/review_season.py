"""Clear a rendered season in Chromium, and count the key presses and clicks.

    python -m tests.benchmarks.review_season FOLDER [--only render|analyse]

The season has 1,000 sightings of 60 seals, seen from either side. Fifty are in the catalogue. The
outlines are the renderer's own, and describing and matching are the product's. The reviewer is a
script that knows the truth, and looks at each screen for two seconds. Like a person, it cannot tell
that a stranger's two sides are one seal. FOLDER keeps the photos and their analysis.
"""

import argparse
import json
import shutil
import time
from collections import Counter
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from playwright.sync_api import sync_playwright

from edge.config import Config
from edge.render.card import save_photo
from edge.render.scene import paste, render_scene
from edge.render.seal import Pose, render_seal
from tests.benchmarks.outlined import analyse_outlined
from tests.kit import Edge
from tests.web.browsing import opened, ready

SEALS, KNOWN, SIGHTINGS, STATIONS = range(4000, 4060), range(4000, 4050), 1000, 10
SIZE = (560, 320)
LOOK_MS = 2000
# From a decision's key until the pictures of what follows are on the screen.
STOPWATCH = """
window.steps = [];
addEventListener("keydown", () => (window.pressed = performance.now()), true);
addEventListener("DOMContentLoaded", () => new MutationObserver(async () => {
  const pressed = window.pressed;
  window.pressed = undefined;
  await Promise.all([...document.querySelectorAll(".outlined")].map((picture) => picture.loaded));
  if (pressed && window.deciding) window.steps.push(performance.now() - pressed);
  window.deciding = false;
}).observe(document.querySelector("#groups, #where") ?? document.head, { childList: true }));
"""


@cache
def shore(station):
    return render_scene(station, SIZE, [], np.random.default_rng(station)).pixels / np.float32(255)


def render(folder):
    """Returns the seal, the side and the outline of each photo, by its name."""
    rng, truth = np.random.default_rng(0), {}
    for seal, side in ((seal, side) for seal in KNOWN for side in ("left", "right")):
        sprite = render_seal(seal, Pose.random(rng, side == "left"), 480, rng)
        pixels = np.pad(255 * sprite.colour * sprite.alpha[..., None], [(9, 9), (9, 9), (0, 0)])
        save_photo(folder / f"known/{seal}/{side}/{seal}.jpg", pixels.astype(np.uint8), None)
    shares = rng.dirichlet([2] * len(SEALS))
    visits = np.repeat(SEALS, 1 + rng.multinomial(SIGHTINGS - len(SEALS), shares))
    for seal, turn in zip(visits.tolist(), rng.permutation(SIGHTINGS).tolist(), strict=True):
        station, left = turn % STATIONS, bool(rng.integers(2))
        picture = shore(station).copy()
        sprite = render_seal(seal, Pose.random(rng, left), int(rng.uniform(260, 500)), rng)
        mask = paste(picture, sprite, (SIZE[0] // 2, int(0.85 * SIZE[1])))
        contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, 2)
        outline = cv2.approxPolyDP(max(contours, key=len), 1, True)[:, 0].tolist()
        pixels = picture * 255 * rng.uniform(0.5, 1.1) + rng.normal(0, 3, (*mask.shape, 1))
        path = folder / f"cards/Rock-{station}/IMG_{turn:04}.JPG"
        taken_at = datetime(2026, 5, 1) + timedelta(minutes=80 * turn)
        save_photo(path, pixels.clip(0, 255).astype(np.uint8), taken_at)
        truth[path.name] = seal, left, outline
    return truth


def analyse(folder, truth):
    Edge(folder / "analysed")("enroll", folder / "known", "--cut-outs")
    analyse_outlined(
        Config(data=folder / "analysed"),
        folder / "cards",
        lambda path: (SIZE, np.array(truth[path.name][2], np.float32)),
    )


class Person:
    def __init__(self, page, data, truth):
        self.page, self.data = page, data
        self.inputs, self.shown, self.steps = Counter(), set(), []
        query = "SELECT sighting_id, source_path FROM seals"
        self.flanks = {key: tuple(truth[Path(path).name][:2]) for key, path in data.sql(query)}

    def name_of(self, sighting):
        """None for a stranger's side that has no name yet."""
        if (seal := self.flanks[sighting][0]) in KNOWN:
            return str(seal)
        named = "SELECT sightings.id, name FROM sightings JOIN individuals"
        named = self.data.sql(f"{named} ON individuals.id = individual_id ORDER BY 1")
        same = (name for key, name in named if self.flanks[key] == self.flanks[sighting])
        return next(same, None)

    def go(self, path):
        self.inputs["going to a page"] += 1
        self.page.goto(path)

    def look(self):
        self.page.wait_for_timeout(LOOK_MS)
        ready(self.page)
        return not self.page.locator("#finished").is_visible()

    def press(self, keys, what):
        self.inputs[what] += len(keys)
        self.page.keyboard.type(keys)

    def decide(self, key, what):
        self.page.evaluate("window.deciding = true")
        self.press(key, what)
        ready(self.page)
        self.steps += self.page.evaluate("window.steps.splice(0)")

    def clear_sheet(self):
        tiles = []
        for group in self.page.locator(".group").all():
            ids = group.locator(".member").evaluate_all("all => all.map(x => +x.dataset.sighting)")
            if names := group.locator("figcaption b").all_inner_texts():
                tiles += [(key, self.name_of(key) == names[0]) for key in ids]
            else:
                flank = Counter(map(self.flanks.get, ids)).most_common(1)[0][0]
                tiles += [(key, self.flanks[key] == flank and not self.name_of(key)) for key in ids]
        if not self.page.locator(":checked[type=checkbox]").count() and (
            2 * sum(right for _, right in tiles) > len(tiles) + 1
        ):
            self.press("a", "ticking")
        for key, right in tiles:
            box = self.page.locator(f"[data-sighting='{key}'] input")
            if box.is_checked() != right:
                self.inputs["ticking"] += 1
                box.click()
        while "See the rest" in self.page.locator("#confirm").inner_text():
            self.press("y", "scrolling")
            self.page.wait_for_timeout(300)
        self.shown.update(key for key, _ in tiles)
        self.decide("y", "confirming a sheet")

    def clear_sighting(self):
        sighting = int(self.page.locator("#review").get_attribute("data-sighting"))
        self.shown.add(sighting)
        if not (name := self.name_of(sighting)):
            return self.decide("n", "one by one")
        offered = self.page.locator("#candidates button span:nth-of-type(1)").all_text_contents()
        places = {text[2:]: text[0] for text in offered}
        if places.get(name) != "1":
            self.press(places.get(name) or f"/{name}\n", "one by one")
            self.page.wait_for_selector(f"#candidate-caption b:text-is('{name}')")
        return self.decide("y", "one by one")


def review(folder, truth):
    shutil.rmtree(folder / "data", ignore_errors=True)
    data = Edge(shutil.copytree(folder / "analysed", folder / "data"))
    waiting = set(data.column("SELECT id FROM sightings WHERE needs_decision"))
    print("Verdicts:", dict(data.sql("SELECT verdict, count(*) FROM sightings GROUP BY 1")))
    with data.serving("serve") as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        with opened(browser, server.address) as page:
            page.add_init_script(STOPWATCH)
            person, started = Person(page, data, truth), time.monotonic()
            for path, clear in (
                ("/review/sheets", person.clear_sheet),
                ("/review", person.clear_sighting),
            ):
                person.go(path)
                while person.look() or person.look():
                    clear()
    named = data.sql("SELECT individual_id, id FROM sightings WHERE individual_id")
    seals = {(individual, person.flanks[key][0]) for individual, key in named}
    print(f"{len(waiting)} sightings waited, {len(waiting & person.shown)} were shown,", end=" ")
    print(f"{len(named)} are confirmed, {data.count('sightings WHERE needs_decision')} still wait")
    print(f"{len(dict(seals))} individuals, {len(seals) - len(dict(seals))} wrong identities")
    # A stranger's two sides get two names, so there are more individuals than seals.
    apart = {seal if seal in KNOWN else (seal, left) for seal, left in person.flanks.values()}
    print(f"{len(apart)} can be told apart: the known seals, and each side of a stranger")
    print(f"{person.inputs.total()} key presses and clicks: {dict(person.inputs)}")
    median, most, worst = np.percentile(person.steps, [50, 95, 100])
    print(f"A step: median {median:.0f} ms, 95% within {most:.0f} ms, worst {worst:.0f} ms")
    print(f"{len(person.steps)} steps in {time.monotonic() - started:.0f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=("render", "analyse"))
    arguments = parser.parse_args()
    folder, labels = arguments.folder, arguments.folder / "truth.json"
    if not labels.exists():
        labels.write_text(json.dumps(render(folder)))
    truth = json.loads(labels.read_text())
    if arguments.only != "render" and not (folder / "analysed").exists():
        analyse(folder, truth)
    if not arguments.only:
        review(folder, truth)


if __name__ == "__main__":
    main()
