"""Typing a formula on the page."""

import json

import descent_lab as lab
import pytest
from playwright.sync_api import expect

THETAS = {"surface": {"formula": r"\theta_0^2 + 3\theta_1^2"}, "optimizers": ["gd"]}


def retype(screen, text, keys=False):
    """With `keys`, each half-typed text is answered before the next key."""
    if keys:
        screen.type_slowly("Surface formula", text)
    else:
        screen.field("Surface formula").fill(text)
    screen.until(lambda: screen.scenario()["surface"].get("formula") == text)
    return screen.scenario()


def defaults_for(formula):
    return lab.run(surface={"formula": formula}).scenario


@pytest.mark.parametrize(
    ("text", "weights", "params"),
    [("a^2+b^2", ["a", "b"], {}), ("k*x1^2+x2^2", ["x1", "x2"], {"k": 1})],
)
def test_typing_key_by_key_ends_as_pasting_does(visit, text, weights, params):
    screen = visit({"optimizers": ["gd"]})
    screen.field("Surface").select_option("typed")
    retype(screen, "x + x1 + b")
    assert retype(screen, text, keys=True)["surface"]["params"] == params
    assert screen.state("race", "value.weights") == weights


def test_a_links_parameter_stays_one_when_the_formula_is_edited(visit):
    screen = visit({"surface": {"formula": "ax*x^2 + y^2", "params": {"ax": 3}}})
    assert retype(screen, "ax*x^2 + 2y^2")["surface"]["params"] == {"ax": 3}


def test_the_panels_and_the_inspector_use_the_writers_names(visit):
    screen = visit(THETAS, view={"panel": "step"})
    page = screen.page
    expect(page.locator(".marks .weight")).to_have_text(["θ₀", "θ₁"])
    expect(page.locator(".editor .hint:visible")).to_have_text("The weights: θ₀ across, θ₁ up.")
    expect(page.locator("#workings")).to_contain_text("Along θ₁")


def test_the_map_and_the_scene_use_the_writers_names(visit):
    screen = visit(THETAS, view={"panel": "map", "mode": "3d"})
    expect(screen.page.locator("#heat .ytitle")).to_have_text("start θ₀")
    title = "plot => plot.layout.scene.yaxis.title.text"
    assert screen.page.locator(".scene .ground").evaluate(title) == "θ₁"


def test_what_the_server_chose_follows_the_formula_and_what_was_stated_stays(visit):
    optimizers = ["gd", {"name": "momentum", "lr": 0.0123}, "nesterov"]
    screen = visit({"surface": {"formula": "x^2 + y^2"}, "optimizers": optimizers})
    screen.type("Optimizer 3 rate", "0.0045")
    screen.until(lambda: screen.scenario()["optimizers"][2]["lr"] == 0.0045)
    before = screen.scenario()
    for formula in ("50(x - 100)^2 + (y - 50)^2", "9x^2 - log(x) + y^2"):
        after, fresh = retype(screen, formula), defaults_for(formula)
        assert [each["lr"] for each in after["optimizers"]] == [
            fresh.optimizers[0].lr,
            0.0123,
            0.0045,
        ]
        assert after["optimizers"][0]["lr"] != before["optimizers"][0]["lr"]
        assert after["start"] == list(fresh.start)
        assert after["surface"]["domain"] == list(map(list, fresh.surface.domain))


def test_a_files_view_and_start_stay(visit, tmp_path):
    stated = {"surface": {"formula": "x^2", "domain": [[0, 5], [0, 4]]}, "start": [1, 2]}
    (path := tmp_path / "race.json").write_text(json.dumps(stated))
    screen = visit()
    screen.page.set_input_files("#open-file", path)
    screen.until(lambda: screen.scenario()["start"] == [1, 2])
    after = retype(screen, "40x^2 + y^2")
    assert (after["surface"]["domain"], after["start"]) == (stated["surface"]["domain"], [1, 2])
    assert after["optimizers"][0]["lr"] < 0.05
