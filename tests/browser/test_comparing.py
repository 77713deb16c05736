import pytest
from playwright.sync_api import expect


def test_tune_all_gives_each_its_best_rate(visit):
    screen = visit({})
    screen.click("Tune all")
    screen.until(lambda: screen.state("race", "value.runs[0].settled_at <= 60"))
    expect(screen.page.locator("#evidence tbody tr")).to_have_count(4)
    expect(screen.page.locator("#sensitivity .legend .traces")).to_have_count(4)
    screen.page.check("#betas")
    screen.click("Race the best")
    screen.until(lambda: screen.state("race", "value.runs[1].settled_at < 25"))


def shown_settings(text):
    """The rate and the other settings in text such as "0.2, beta 0.5"."""
    rate, *others = text.removesuffix(", by luck").split(", ")
    return float(rate), {name: float(value) for name, value in map(str.split, others)}


def hover(screen, chart, part):
    """The point and its label. The pointer keeps moving, since a redraw takes the label away."""

    def labelled():
        x, y = screen.centre(f"{chart} {part}")
        screen.page.mouse.move(x + 1, y)
        screen.page.mouse.move(x, y)
        labels = screen.page.locator(f"{chart} .hovertext .nums").all_text_contents()
        return labels and ((x, y), labels[0])

    return screen.until(labelled)


def assert_races(spec, text):
    rate, params = shown_settings(text)
    assert spec["lr"] == rate
    assert params.items() <= spec["params"].items()


def test_the_best_rates_are_shown_as_they_are_raced(visit):
    screen = visit({"surface": "beale"}, view={"panel": "tune"})
    screen.page.check("#betas")
    screen.click("Race the best")
    screen.until(lambda: screen.scenario()["optimizers"][0]["lr"] != 0.01)
    expect(screen.page.locator("#evidence")).to_contain_text("beta1")
    settled = screen.state("race", "value.runs.map((run) => run.settled_at)")
    for at, spec in enumerate(screen.scenario()["optimizers"]):
        settings, result, _ = screen.page.locator("#evidence tbody tr").nth(at).locator("td").all()
        assert_races(spec, settings.text_content())
        assert result.text_content() == f"{settled[at]} steps"
        box = screen.page.locator("#controls input.number[aria-label$=' rate']").nth(at)
        assert float(box.input_value()) == spec["lr"]


def test_a_point_of_a_curve_races_what_its_label_says(visit):
    screen = visit({"optimizers": ["momentum"]}, view={"panel": "tune"})
    screen.page.check("#betas")
    expect(screen.page.locator("#evidence")).to_contain_text("beta")
    star = "document.getElementById('sensitivity').data?.[1].text[0] ?? ''"
    screen.until(lambda: "beta" in screen.page.evaluate(star))
    point, label = hover(
        screen, "#sensitivity", ".scatterlayer .trace:first-child .point:nth-child(12)"
    )
    settings, step = label.removeprefix("rate ").split(": step ")
    screen.page.mouse.click(*point)
    screen.until(lambda: screen.scenario()["optimizers"][0]["params"]["beta"] != 0.9)
    assert_races(screen.scenario()["optimizers"][0], settings)
    assert screen.state("race", "value.runs[0].settled_at") == int(step)


def test_a_row_of_the_league_races_what_it_shows(visit):
    screen = visit({"start": [1, 1], "target": 5}, view={"panel": "league"})
    expect(screen.page.locator("#league-terms")).to_contain_text("300 steps", timeout=30_000)
    expect(screen.page.locator("#league")).to_contain_text("Tuned: lr, beta1. Held: beta2 0.999")
    for name in ("Beale", "Booth"):
        row = screen.page.locator("#league tbody tr", has_text=name).locator("td")
        texts = row.all_text_contents()
        row.last.click()
        screen.until(lambda name=name: screen.scenario()["surface"]["name"] == name.lower())
        settled = screen.state("race", "value.runs.map((run) => run.settled_at)")
        for text, spec, step in zip(texts, screen.scenario()["optimizers"], settled, strict=True):
            assert text.startswith(f"{step} steps at ")
            assert_races(spec, text.partition(" at ")[2])
    assert sum(request.url.endswith("league") for request in screen.requests) == 1
    screen.page.select_option("#league-tunes", "false")
    expect(screen.page.locator("#league")).to_contain_text("Held: beta1", timeout=30_000)


def test_clicking_a_cell_races_it(visit):
    screen = visit({"optimizers": ["momentum"]}, view={"panel": "map"})
    screen.until(
        lambda: screen.page.evaluate("document.getElementById('heat').data?.[0].x.length") == 128
    )
    point, _ = hover(screen, "#heat", ".nsewdrag")
    screen.page.mouse.click(*point)
    screen.until(
        lambda: screen.scenario()["optimizers"][0]["params"]["beta"] == pytest.approx(0.5, abs=0.03)
    )
    assert screen.scenario()["optimizers"][0]["lr"] == pytest.approx(0.1, rel=0.1)


def test_basins_come_coarse_then_sharp_and_follow_the_zoom(visit):
    screen = visit({"surface": "himmelblau", "optimizers": ["gd", "adam"]}, view={"basins": True})

    def sweeps():
        return [
            request.post_data_json["axes"][0]
            for request in screen.requests
            if request.url.endswith("sweeps")
        ]

    expect(screen.page.locator(".basins:visible")).to_have_count(2)
    screen.until(
        lambda: screen.page.locator(".basins").last.evaluate("canvas => canvas.width") > 150
    )
    assert sweeps()[0]["count"] < 60
    wide = sweeps()[-1]["to"]
    screen.click("Zoom in")
    screen.until(lambda: sweeps()[-1]["to"] < 0.8 * wide)


def test_many_seeds_add_a_band_and_a_cloud(visit):
    screen = visit({"noise": 2, "optimizers": ["gd"]}, view={"step": 300})
    before = screen.pixels(), screen.pixels("#loss canvas")
    screen.click("Many seeds")
    screen.until(
        lambda: screen.pixels() != before[0] and screen.pixels("#loss canvas") != before[1]
    )


def test_a_typed_rule_enters_the_league(visit):
    screen = visit(
        {
            "surface": {"formula": "x^2 + y^4"},
            "optimizers": ["gd", {"rule": "w -= lr*sign(g)/t", "label": "Mine"}],
        }
    )
    screen.click("League")
    expect(screen.page.locator("#league thead")).to_contain_text("Mine", timeout=30_000)
    expect(screen.page.locator("#league tbody tr")).to_have_count(24)
    screen.click("Booth")
    screen.until(lambda: screen.scenario()["surface"].get("name") == "booth")


def test_a_link_carries_the_maps_axes_until_the_surface_changes(visit):
    axes = [{"over": "params.beta", "from": 0.2, "to": 0.8}, {"over": "lr", "from": 0.1, "to": 1}]
    view = {"panel": "map", "mapAxes": axes, "mapField": "final_loss"}
    screen = visit({"optimizers": ["momentum"]}, view=view)
    expect(screen.page.locator("#heat .xtitle")).to_have_text("beta")
    expect(screen.page.locator("#heat .cbtitle")).to_have_text("final loss")
    expect(screen.field("Colour by")).to_have_value("final_loss")
    screen.field("Setting up").select_option("start.y")
    screen.until(lambda: screen.linked()["view"]["mapAxes"][1]["over"] == "start.y")
    screen.field("Surface").select_option("himmelblau")
    expect(screen.page.locator("#heat .xtitle")).to_have_text("learning rate")


def test_a_link_carries_the_tuners_terms(visit):
    terms = {"panel": "tune", "criterion": "final_loss", "budget": 64, "betas": True}
    screen = visit({"optimizers": ["momentum"]}, view=terms)
    expect(screen.page.locator("#sensitivity .ytitle")).to_have_text("final loss")
    expect(screen.page.locator("#evidence .settings")).to_contain_text("beta")
    expect(screen.field("trials each")).to_have_value("64")
    screen.page.uncheck("#betas")
    screen.until(lambda: "betas" not in screen.linked()["view"])
    assert screen.linked()["view"]["criterion"] == "final_loss"
