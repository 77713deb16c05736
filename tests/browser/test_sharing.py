import json
from pathlib import Path

import descent_lab as lab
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
    assert Image.open(download(screen, "PNG")).size == (2400, 1120)
    drawing = download(screen, "SVG").read_text()
    assert drawing.count('class="js-line"') >= 8
    assert "<a " not in drawing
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
    expect(replay.page.locator(".legend")).to_contain_text("<a href=x>y</a>")
    replay.until(
        lambda: (
            replay.page.evaluate("document.querySelector('.js-plotly-plot').data[2].x.at(-1)") > -3
        )
    )
    expect(replay.page.locator(".imagelayer image")).to_be_visible()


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
