"""What the browser tests share."""

import os
from contextlib import contextmanager

from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)>Вера"
expect.set_options(timeout=30_000)


@contextmanager
def opened(browser, address, name="Aino", keep_as=None):
    """A tab that fails on any fault of a script. A reviewer's tabs are all one desk."""
    size = {"width": 1440, "height": 900}
    with browser.new_context(base_url=address, has_touch=True, viewport=size) as context:
        context.add_init_script(
            f"localStorage.reviewer ??= {name!r}; sessionStorage.desk = {name!r}"
        )
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog))
        ours = (address, "data:", "blob:")
        page.on("request", lambda asked: asked.url.startswith(ours) or faults.append(asked.url))
        yield page
        if keep_as and (folder := os.environ.get("SCREENSHOTS")):
            page.screenshot(path=f"{folder}/{keep_as}.png")
        page.close()
        context.request.get(f"/api/sightings/next?desk={name}&from=2100")  # which clears the desk
        assert not faults


def shows(page, selector, text):
    """A page's text arrives before its script does, and only then do its keys and forms work."""
    expect(page.locator(selector)).to_contain_text(text)
    page.wait_for_load_state()


def ready(page):
    """Decisions are held until the next sighting or sheet has been on the screen, and again when
    its candidates arrive."""
    matched = "main:not(:has(#review:not([hidden]) .tag.matched))"
    page.wait_for_selector(f"{matched} #desk:not([disabled])", state="attached")


def press(page, key, then=None):
    ready(page)
    page.keyboard.press(key)
    if then:
        expect(page.locator("body")).to_contain_text(then, use_inner_text=True)
