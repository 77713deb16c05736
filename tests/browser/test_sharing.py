import json
from pathlib import Path
from xml.etree import ElementTree

import descent_lab as lab
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from ..exported import AWKWARD_LABELS, assert_retraces
from ..harness import Server
from ..links import link

STORED = Path(__file__).parent.parent / "stored"
SCENARIO = json.loads((STORED / "scenario-v1.json").read_text())


def download(screen, name):
    with screen.page.expect_download() as pending:
        screen.click(name)
    return Path(pending.value.path())


def test_a_version_one_link_opens_whole_on_any_server(visit):
    fragment = (STORED / "link-v1.txt").read_text().strip()
    with Server("--workers", 1) as other:
        screen = visit(path=f"/{fragment}", base=other.lan_url)
        assert screen.losses() == [run.loss[-1] for run in lab.run(SCENARIO).runs]
        assert (screen.step(), screen.page.locator(".panel").count()) == (12, 1)
        screen.page.locator("summary", has_text="More").first.click()
        expect(screen.field("Optimizer 1 beta")).to_have_value("0.99")
        expect(screen.field("Optimizer 1 beta slider")).to_have_attribute("aria-valuetext", "0.99")
        assert screen.scenario()["optimizers"][0]["params"]["beta"] == 0.99
        screen.page.goto("about:blank")


def test_reload_back_and_forward(visit):
    screen = visit()
    opening = screen.scenario()["optimizers"][0]["lr"]

    def rate_is(value):
        screen.until(lambda: screen.state("race", "value?.scenario.optimizers[0].lr") == value)

    for rate in (0.01, 0.02):
        screen.type("Optimizer 1 rate", str(rate))
        screen.until(
            lambda rate=rate: (
                screen.linked() and screen.linked()["scenario"]["optimizers"][0]["lr"] == rate
            )
        )
    screen.click("Side by side")
    screen.until(lambda: screen.linked()["view"] == {})
    screen.page.reload()
    rate_is(0.02)
    expect(screen.page.locator(".panel")).to_have_count(4)
    for move, rate in (
        (screen.page.go_back, 0.01),
        (screen.page.go_back, opening),
        (screen.page.go_forward, 0.01),
    ):
        move()
        rate_is(rate)
    expect(screen.field("Optimizer 1 rate")).to_have_value("0.01")


def test_a_link_holds_the_users_rows(visit):
    data = {"input": list(range(10_000)), "target": [row % 7 for row in range(10_000)]}
    screen = visit({"surface": {"name": "linear_regression", "data": data}, "steps": 20})
    screen.type("Optimizer 1 batch", "50")
    screen.until(lambda: screen.linked()["scenario"].get("optimizers"))
    assert screen.linked()["scenario"]["surface"]["data"] == data


@pytest.mark.parametrize(
    ("fragment", "words"),
    [
        (link(SCENARIO)[:-9], "cut short"),
        (link(SCENARIO)[:60] + "AA" + link(SCENARIO)[62:], "changed on the way"),
        ("#v9.abc", "format version 9"),
        ("#hello", "format version"),
        (link({"surface": "boul"}), "Did you mean 'bowl'"),
        (link({}, mode="4d"), "“mode” is not valid"),
        (link({"surface": " " * 10**7}), "more than a scenario may"),
    ],
    ids=range(7),
)
def test_a_damaged_link_says_what_is_wrong_and_is_kept(visit, fragment, words):
    screen = visit(path=f"/{fragment}")
    expect(screen.page.locator("#notice")).to_contain_text(words)
    assert screen.page.url.endswith(fragment)


def test_scenarios_save_and_open(visit, tmp_path):
    screen = visit(SCENARIO)
    losses = screen.losses()
    screen.click("Share")
    saved = download(screen, "Save")
    assert [run.loss[-1] for run in lab.run(saved).runs] == losses
    other = visit()
    other.page.set_input_files("#open-file", saved)
    other.until(lambda: other.losses() == losses)
    (broken := tmp_path / "broken.json").write_text('{"steps": }')
    other.page.set_input_files("#open-file", broken)
    expect(other.page.locator("#notice")).to_contain_text(
        "broken.json cannot be opened. This is not valid JSON at line 1"
    )
    assert other.losses() == losses


def test_exports_and_labels_that_stay_text(visit, tmp_path):
    scenario = {
        "steps": 30,
        "optimizers": [{"name": "gd", "label": label} for label in AWKWARD_LABELS],
    }
    screen = visit(scenario, view={"panel": "tune"})
    expect(screen.page.locator("#sensitivity .legend")).to_contain_text("<a href=x>y</a>")
    expect(screen.page.locator("figcaption").first).to_contain_text("<a href=x>y</a>")
    assert screen.page.locator("#playground a").count() == 0
    screen.click("Share")
    expect(screen.page.locator("#share-qr img")).to_be_visible()
    screen.click("Copy link")
    expect(screen.page.locator("#share-status")).to_have_text("Copied.")
    drawing = ElementTree.parse(download(screen, "SVG")).getroot()
    assert "<a href=x>y</a>" in "".join(drawing.itertext())
    assert download(screen, "PDF").read_bytes().startswith(b"%PDF")
    assert Image.open(download(screen, "GIF")).n_frames > 20
    assert "'=1+1,0,-4.0,1.0,20.5" in download(screen, "CSV").read_text()
    assert json.loads(download(screen, "Notebook").read_text())["nbformat"] == 4
    for name, words in (
        ("curl", "/api/v1/trajectories"),
        ("PyTorch", "torch.optim.SGD"),
        ("NumPy", "def gradient"),
    ):
        screen.click(name)
        screen.until(lambda words=words: words in screen.page.input_value("#code"))
    assert_retraces(screen.page.input_value("#code"), lab.run(scenario))

    (tmp_path / "race.html").write_bytes(download(screen, "HTML replay").read_bytes())
    replay = visit(path="/race.html", base=tmp_path.as_uri(), offline=True)
    expect(replay.page.locator("figcaption").first).to_contain_text("<a href=x>y</a>")


def asked_for(screen, route):
    """The body of the last request to a route."""
    return [each for each in screen.requests if each.url.endswith(route)][-1].post_data_json


def test_a_figure_is_of_the_view_and_leaves_the_scenario_alone(visit, server):
    typed = {"surface": {"formula": "(x^2 - 1)^2 + y^2 + x/4"}, "steps": 40}
    screen = visit(typed, view={"step": 7, "mode": "overlay"}, color_scheme="dark")
    scenario = json.loads(screen.state("race", "JSON.stringify(value.scenario)"))
    screen.click("Zoom in")
    screen.click("Share")
    screen.field("What the figure shows").select_option("surface")
    screen.field("Size of the figure").select_option("column")
    saved = download(screen, "PNG")
    asked = asked_for(screen, "/exports/png")
    assert saved.read_bytes() == server.client.post("/api/v1/exports/png", json=asked).content
    view = asked.pop("view")
    assert asked == scenario
    wanted = {"mode": "overlay", "step": 7, "part": "surface", "size": "column", "theme": "dark"}
    assert view.items() >= wanted.items()
    screen.until(lambda: np.allclose(screen.ranges()[0], view["window"]))
    preview = screen.page.locator("#preview img")
    expect(preview).to_have_js_property("naturalWidth", Image.open(saved).width)


def test_a_figure_in_three_dimensions_has_the_camera_on_screen(visit):
    screen = visit({"steps": 20}, view={"mode": "3d", "step": 20})
    screen.click("Share")
    expect(screen.page.locator("#preview img")).to_be_visible()
    view = asked_for(screen, "/exports/png")["view"]
    camera = screen.page.evaluate("document.querySelector('.scene .ground').layout.scene.camera")
    assert view["camera"]["eye"] == pytest.approx(camera["eye"])
    assert view["window"] == screen.state("race", "value.home")


def test_a_replay_has_the_chosen_sliders_and_the_stated_size(visit, tmp_path):
    screen = visit({"steps": 60})
    screen.click("Share")
    screen.field("First slider of the replay").select_option(label="Momentum beta")
    screen.field("Second slider of the replay").select_option(label="Surface angle")
    stated = screen.page.locator("#replay-size")
    expect(stated).to_contain_text("About")
    _, amount, unit = stated.inner_text().split()
    content = download(screen, "HTML replay").read_bytes()
    assert float(amount) * {"KB": 1e3, "MB": 1e6}[unit] == pytest.approx(len(content), rel=0.25)
    (tmp_path / "race.html").write_bytes(content)
    replay = visit(path="/race.html", base=tmp_path.as_uri(), offline=True)
    expect(replay.page.locator("#controls output")).to_have_text(["0.9", "0"])


def test_the_dialog_offers_the_sliders_that_the_server_takes(visit, post):
    optimizers = [{"name": "adam", "schedule": "cosine"}, {"rule": "p = p - a*g"}]
    screen = visit({"surface": "linear_regression", "optimizers": optimizers, "steps": 20})
    screen.click("Share")
    options = screen.page.locator("#replay-first option")
    expect(options.last).to_have_text("Noise")
    offered = options.evaluate_all("all => all.slice(1).map(each => each.value)")
    refusal = post("exports/html/size", screen.scenario() | {"sliders": ["?"]}, 422)
    assert refusal["detail"][0]["msg"].endswith(f"Choose from: {', '.join(offered)}.")


@pytest.mark.parametrize(
    ("lesson", "name"), [("weighted-averages", "averages"), ("local-minima", "saddles")]
)
def test_a_lab_is_saved_as_it_is_set(visit, lesson, name):
    screen = visit(path=f"/lessons/{lesson}")
    screen.page.locator(".option").first.click()
    for starter in screen.page.locator(".experiment > button").all():
        if not screen.page.locator(f"#{name}").is_visible():
            starter.click()
    assert ElementTree.parse(download(screen, "SVG")).getroot().tag.endswith("svg")
    drawn = asked_for(screen, f"/{name}")
    assert asked_for(screen, "/exports/svg") == drawn | {"view": {"theme": "light"}}


def test_embed_shows_only_the_race_and_its_sliders(visit):
    screen = visit({"surface": "saddle"}, path="/embed", viewport={"width": 800, "height": 500})
    expect(screen.page.locator(".panel")).to_have_count(4)
    expect(screen.page.locator("header, #controls select")).to_have_count(0)
    expect(screen.field("Optimizer 1 rate")).to_be_visible()
    assert screen.page.evaluate("document.documentElement.scrollHeight") == 500


def test_docs_work_with_no_internet(visit):
    screen = visit(path="/docs")
    screen.page.locator(".opblock-summary", has_text="/api/v1/trajectories").click()
    screen.click("Execute")
    expect(screen.page.locator(".live-responses-table tbody .response-col_status")).to_have_text(
        "200"
    )


def test_join_shows_the_address_that_the_room_can_use(visit, server):
    screen = visit(path="/join")
    expect(screen.page.locator("#address")).to_have_text(f"lab.test:{server.port}")
    assert screen.page.locator(".qr").bounding_box()["width"] > 500
    with Server("--workers", 1, env={"DESCENT_LAB_IN_CONTAINER": "1"}) as contained:
        screen = visit(path="/join", base=contained.url)
        screen.page.fill("#host", "teacher-laptop")
        assert screen.page.locator(".qr").count() == 0
        screen.click("Show the code")
        expect(screen.page.locator(".qr")).to_be_visible()
        asked = [
            request.post_data_json for request in screen.requests if request.url.endswith("/qr")
        ]
        assert asked == [{"text": f"http://teacher-laptop:{contained.port}/"}]
