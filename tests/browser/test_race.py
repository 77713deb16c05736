import pytest
from playwright.sync_api import expect


def test_it_opens_playing_and_dragging_the_start_changes_the_paths(visit):
    screen = visit()
    assert screen.page.evaluate("isSecureContext") is False
    assert screen.page.locator(".panel").count() == 1
    # However late this looks, the clock has only got there by playing.
    screen.until(lambda: screen.step() > 3)
    screen.seek(0)
    before = screen.pixels()
    screen.click("Play")
    screen.until(lambda: screen.step() > 3 and screen.pixels() != before)
    screen.seek(300)
    before = screen.pixels()
    handle, (_, middle) = screen.centre(".handle"), screen.centre(".area")
    screen.drag(handle, 60, middle + 40 - handle[1])
    screen.until(lambda: screen.scenario()["start"][1] < 0)
    assert screen.pixels() != before
    assert screen.failed == []


def test_transport(visit):
    screen = visit({"steps": 50_000}, view={"speed": 0.25})
    screen.click("Pause")
    expect(screen.field("Play")).to_be_visible()
    screen.seek(10)
    screen.click("One step forward")
    assert screen.step() == 11
    screen.page.keyboard.press("ArrowLeft")
    screen.page.keyboard.press("ArrowLeft")
    assert screen.step() == 9
    screen.field("Speed").select_option("4")
    screen.click("Play")
    screen.until(lambda: screen.step() == 50_000)
    screen.click("Overlay")
    expect(screen.page.locator("#stage .tag")).to_have_text(["GD", "Momentum", "RMSprop", "Adam"])


def test_paths_stay_in_register_with_the_ground_through_zoom_pan_and_resize(visit):
    surface = {"formula": "(x-1)^2 + 10*(y+2)^2", "domain": [[-3, 7], [-4, 0]]}
    screen = visit({"surface": surface, "optimizers": ["gd", "adam"]}, view={"step": 300})

    def head_is_on_the_minimum():
        screen.until(
            lambda: (
                (ranges := screen.ranges())[0] == ranges[1]
                and screen.state("picture", "value.reply.domain", module="picture") == ranges[0]
            )
        )
        screen.until(
            lambda: (
                screen.centre(".head .marker")
                == pytest.approx(screen.centre(".marks .point"), abs=1.5)
            )
        )
        (left, right), (bottom, top) = screen.ranges()[0]
        box = screen.page.locator(".area").first.bounding_box()
        assert box["width"] / (right - left) == pytest.approx(
            box["height"] / (top - bottom), rel=0.01
        )

    head_is_on_the_minimum()
    for change in (
        lambda: screen.click("Zoom in"),
        lambda: screen.drag(screen.centre(".area"), 50, 20),
        lambda: screen.page.set_viewport_size({"width": 1100, "height": 760}),
    ):
        screen.page.keyboard.down("Shift")
        before = screen.ranges()
        change()
        screen.until(lambda before=before: screen.ranges() != before)
        head_is_on_the_minimum()


def test_a_diverging_run_leaves_the_view_and_the_axes_stay_put(visit):
    screen = visit({"surface": "rosenbrock", "optimizers": ["gd", "adam"]}, view={"step": 300})
    screen.until(lambda: all(screen.ranges()))
    before = screen.ranges()
    screen.type("Optimizer 1 rate", "1")
    expect(screen.page.locator("#scoreboard")).to_contain_text("Diverged")
    expect(screen.page.locator(".fate").first).to_have_text("diverged")
    assert screen.ranges() == before


@pytest.mark.parametrize(
    ("typed", "value"),
    [("0,01", 0.01), ("1e-2", 0.01), ("2/11", 2 / 11), (" 1e−3 ", 0.001), ("25", 25)],
)
def test_typed_numbers_are_taken_exactly(visit, typed, value):
    screen = visit()
    screen.type("Optimizer 4 rate", typed)
    screen.until(lambda: screen.scenario()["optimizers"][3]["lr"] == value)


def test_a_bad_number_stays_with_its_reason(visit):
    screen = visit()
    screen.type("condition", "1,000")
    problems = screen.page.locator(".problem:visible")
    expect(problems).to_contain_text("could be 1000 or 1.000")
    screen.type("Optimizer 1 rate", "-1")
    expect(problems).to_contain_text(["could be 1000 or 1.000", "It must be greater than"])
    assert [screen.field(name).input_value() for name in ("condition", "Optimizer 1 rate")] == [
        "1,000",
        "-1",
    ]
    screen.field("Optimizer 1 rate slider").fill("200")
    expect(problems).to_have_count(1)
    expect(problems).to_contain_text("could be 1000 or 1.000")


def test_a_typed_surface_keeps_the_last_good_picture_and_gets_sliders(visit):
    screen = visit()
    screen.field("Surface").select_option("typed")
    screen.field("Surface formula").fill("k*x² + y²")
    screen.type("Surface k", "3")
    screen.until(lambda: screen.scenario()["surface"].get("params") == {"k": 3})
    screen.field("Surface formula").fill("k*x² + 1/2y")
    expect(screen.page.locator(".editor mark")).to_have_text("/2y")
    assert screen.scenario()["surface"]["formula"] == "k*x² + y²"
    expect(screen.page.locator(".editor msup")).to_have_count(2)
    screen.field("Surface formula").fill("log(x) + y^2")
    screen.until(lambda: screen.scenario()["start"][0] > 0)


def test_editing_a_built_in_rule(visit):
    screen = visit({"optimizers": ["adam", "adam"]})
    screen.page.locator("summary", has_text="More").first.click()
    screen.click("Edit this rule")
    screen.until(lambda: "rule" in screen.scenario()["optimizers"][0])
    assert screen.losses()[0] == screen.losses()[1]
    screen.field("Optimizer 1 rule").fill("w -= lr*sign(g)")
    screen.until(lambda: screen.scenario()["optimizers"][0]["params"] == {})


def test_adding_removing_and_scheduling(visit):
    screen = visit({"optimizers": ["gd"] * 11})
    screen.field("Add an optimizer").select_option("lion")
    expect(screen.page.locator(".panel")).to_have_count(12)
    expect(screen.field("Add an optimizer")).to_be_disabled()
    screen.click("Remove optimizer 1")
    expect(screen.page.locator(".panel")).to_have_count(11)
    screen.page.locator("summary", has_text="More").first.click()
    screen.field("Optimizer 1 schedule").select_option("cosine")
    screen.until(lambda: screen.state("race", "value.runs[0].rate?.at(-1) < 0.001"))
    expect(screen.page.locator("#rates .ytitle")).to_have_text("learning rate")


def test_the_inspector_shows_a_typed_rules_numbers(visit):
    optimizer = {"rule": "m = beta*m + g\nw = w - lr*m", "lr": 0.01, "params": {"beta": 0.5}}
    screen = visit({"optimizers": [optimizer]}, view={"panel": "step", "step": 1})
    cell = screen.page.locator("#workings tbody tr").first.locator("td").last
    expect(cell).to_have_text("0.5⋅25+18.75= 31.25")
    arrows = screen.pixels(".arrows")
    screen.click("One step forward")
    assert screen.pixels(".arrows") != arrows
    screen.field("Quantity to chart").select_option("state m")
    expect(screen.page.locator("#step-chart .ytitle")).to_have_text("state m")


def test_data_can_be_edited_and_its_batch_is_shown(visit):
    surface = {"name": "linear_regression", "params": {"rows": 25}}
    screen = visit({"surface": surface, "batch_size": 10}, view={"panel": "data", "step": 2})
    expect(screen.page.locator("[data-batch]")).to_have_attribute("data-batch", "5")
    for rows in (26, 25):
        screen.page.locator("#data-chart .box").click(position={"x": 60, "y": 30})
        expect(screen.page.locator("#row-count")).to_contain_text(f"{rows} rows")
        screen.until(
            lambda rows=rows: (
                len(screen.scenario()["surface"].get("data", {}).get("input", [])) == rows
            )
        )
    screen.click("Race")
    screen.field("Chart against").select_option("examples")
    expect(screen.page.locator("#loss .xtitle")).to_have_text("examples seen")


def test_the_camera_stays_where_it_is_put_during_playback(visit):
    screen = visit({"steps": 2000}, view={"mode": "3d", "speed": 0.25})
    eye = "document.querySelector('.scene .ground')._fullLayout.scene._scene.getCamera().eye"
    home = screen.page.evaluate(eye)
    screen.drag(screen.centre(".scene"), 150, 10, steps=4)
    screen.until(lambda: screen.state("view", "value.camera"))
    step, put = screen.step(), screen.state("view", "value.camera.eye")
    screen.type("Optimizer 1 rate", "0.05")
    screen.click("Log height")
    screen.until(lambda: screen.step() > step + 20)
    assert put != pytest.approx(home, abs=0.1)
    assert screen.page.evaluate(eye) == pytest.approx(put, abs=0.05)


def test_without_webgl_it_says_so_and_stays_flat(visit):
    script = """const real = HTMLCanvasElement.prototype.getContext;
        HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
            return kind === "2d" ? real.call(this, kind, ...rest) : null; };"""
    screen = visit(before=lambda page: page.add_init_script(script))
    screen.click("3-D")
    expect(screen.page.locator("#notice")).to_contain_text("no WebGL")
    expect(screen.page.locator(".panel")).to_have_count(1)


def test_thirty_switches_lose_no_plot_and_keep_memory_flat(visit):
    screen = visit(
        {}, view={"step": 300}, reduced_motion="reduce", viewport={"width": 1000, "height": 700}
    )
    session = screen.page.context.new_cdp_session(screen.page)

    def cycle(rounds):
        for _ in range(rounds):
            for surface, mode in (
                ("saddle", "3-D"),
                ("beale", "Overlay"),
                ("bowl", "Side by side"),
            ):
                screen.field("Surface").select_option(surface)
                screen.click(mode)
                screen.ready()
        expect(screen.page.locator(".refined:has(.contourlevel)")).to_have_count(4)
        # The bowl's one minimum in each panel: the last picture has been drawn.
        expect(screen.page.locator(".panel .point")).to_have_count(4)
        session.send("HeapProfiler.collectGarbage")
        return session.send("Runtime.getHeapUsage")["usedSize"], session.send(
            "Memory.getDOMCounters"
        )["nodes"]

    (heap, nodes), (later_heap, later_nodes) = cycle(3), cycle(7)
    assert later_heap < 1.2 * heap
    assert later_nodes < 1.2 * nodes


@pytest.mark.parametrize("size", [1e-50, 1, 1e40])
def test_the_loss_chart_holds_the_race_in_any_units(visit, size):
    screen = visit({"surface": {"formula": f"{size}*((x - 1)^2 + y^2)"}, "start": [-2, 1]})
    assert screen.state("race", "value.runs[0].loss[0] - value.floor") == pytest.approx(
        10 * size, abs=0, rel=1e-6
    )
    axis = "document.querySelector('#loss .js-plotly-plot')?.layout.yaxis.range"
    low, high = screen.until(lambda: screen.page.evaluate(axis))
    assert 10.0**low < screen.state("race", "value.target") < 10 * size < 10.0**high


def test_space_plays_and_pauses_after_a_click_and_presses_after_a_tab(visit):
    screen = visit({}, view={"step": 5})
    play, projector = screen.page.locator("#play"), screen.page.locator("#projector")
    projector.click()
    screen.page.keyboard.press("Space")
    expect(play).to_have_attribute("aria-label", "Pause")
    expect(projector).to_have_attribute("aria-pressed", "true")
    screen.page.locator("#theme").focus()
    screen.page.keyboard.press("Shift+Tab")
    screen.page.keyboard.press("Space")
    expect(projector).to_have_attribute("aria-pressed", "false")
