"""Fingers, and what a phone keeps."""

from playwright.sync_api import expect

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


def swipe(screen, x, y, across, down):
    finger = screen.page.context.new_cdp_session(screen.page)

    def touch(kind, *points):
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": list(points)})

    touch("touchStart", {"x": x, "y": y})
    for part in range(1, 11):
        touch("touchMove", {"x": x + across * part / 10, "y": y + down * part / 10})
        screen.page.wait_for_timeout(30)
    touch("touchEnd")


def test_a_swipe_over_a_slider_scrolls_and_a_drag_or_a_tap_sets_it(visit):
    screen = visit(reduced_motion="reduce", **PHONE)
    track, box = screen.field("angle slider"), screen.field("angle")

    def on_track(share):
        track.click(trial=True)
        place = track.bounding_box()
        return place["x"] + share * place["width"], place["y"] + place["height"] / 2

    notch = track.input_value()
    swipe(screen, *on_track(0.9), 1, -80)
    screen.until(lambda: screen.page.evaluate("scrollY") > 30)
    expect(track).to_have_value(notch)
    expect(box).to_have_value("0")
    swipe(screen, *on_track(0.5), -50, 0)
    screen.until(lambda: float(box.input_value()) < -20)
    screen.page.touchscreen.tap(*on_track(0.9))
    screen.until(lambda: float(box.input_value()) > 20)


def test_the_scrubber_keeps_its_room_against_epochs(visit):
    batches = [{"name": "gd", "batch_size": size} for size in (200, 2)]
    scenario = {"surface": "linear_regression", "optimizers": batches}
    screen = visit(scenario, view={"axis": "epochs"}, **PHONE)
    assert screen.page.locator("#scrubber").bounding_box()["width"] > 80
