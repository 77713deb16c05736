"""The README's screenshot and GIF, taken from the real page."""

import io

from PIL import Image

from tests.browser.screen import Screen
from tests.harness import ROOT, WEBGL, Server, chromium
from tests.links import link

IMAGES = ROOT / "docs" / "images"


def opened(browser, server, fragment, width, height):
    page = browser.new_page(viewport={"width": width, "height": height}, reduced_motion="reduce")
    screen = Screen(page, server.url)
    page.goto(f"{server.url}/{fragment}")
    screen.ready()
    page.wait_for_timeout(2000)
    return screen


def picture(element):
    return Image.open(io.BytesIO(element.screenshot())).convert("RGB")


def main():
    IMAGES.mkdir(exist_ok=True)
    with Server() as server, chromium(*WEBGL) as browser:
        screen = opened(browser, server, "", 1280, 720)
        screen.seek(110)
        screen.page.locator("#scrubber").blur()
        screen.page.screenshot(path=IMAGES / "playground.png")

        race = link({"surface": "beale", "steps": 200}, mode="3d")
        screen, frames = opened(browser, server, race, 1154, 860), []
        for frame in range(61):
            screen.seek(round(200 * (frame / 60) ** 1.5))
            frames.append(picture(screen.page.locator("#stage")))
        palette = frames[-1].quantize(255, Image.Quantize.FASTOCTREE)
        first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in frames)
        pauses = [100] * len(rest) + [1500]
        first.save(IMAGES / "race.gif", save_all=True, append_images=rest, duration=pauses, loop=0)


if __name__ == "__main__":
    main()
