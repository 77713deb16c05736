"""Each example's line is true of its race, and its picture shows that race."""

import io
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import descent_lab as lab
import numpy as np
import pytest
from descent_lab.catalog.optimizers import RACE
from descent_lab.export.figures.thumbnail import framing
from descent_lab.pictures.style import COLORS, GROUND
from descent_lab.scenario.job import Job
from descent_lab.web.gallery import EXAMPLES
from PIL import Image, ImageColor

SCENARIOS = {example.name: example.scenario for example in EXAMPLES}
each_example = pytest.mark.parametrize("example", EXAMPLES, ids=list(SCENARIOS))


def runs(name, **changes):
    return lab.run(SCENARIOS[name], **changes).runs


def places(run):
    return run.x + 1j * run.y


def length(run):
    return np.abs(np.diff(places(run))).sum()


def assert_tuned(name):
    specs = SCENARIOS[name]["optimizers"]
    tuned = lab.tune(SCENARIOS[name], optimizers=[spec["name"] for spec in specs])
    assert [spec["lr"] for spec in specs] == [best.lr for best in tuned.evidence]


def test_ravine():
    assert EXAMPLES[0].name == "ravine"
    assert_tuned("ravine")
    gd, momentum, _, adam = runs("ravine")
    assert (gd.y[:20] * gd.y[1:21] < 0).all()
    assert 2 * max(momentum.settled_at, adam.settled_at) < gd.settled_at


def test_saddle():
    gd, *others = runs("saddle")
    assert not any("lr" in spec for spec in SCENARIOS["saddle"]["optimizers"])
    assert (np.abs(places(gd)[-40:]) < 0.15).all()
    for run in others:
        assert run.outcome == "minimum"
        assert np.abs(places(run)).min() > 0.8


def test_plateau():
    gd, *others = runs("plateau")
    assert length(gd) < abs(places(gd)[0]) / 5
    assert all(run.reached_at and abs(places(run)[-1]) < 0.1 for run in others)


def test_divergence():
    result = lab.run(SCENARIOS["divergence"])
    limit = 2 / result.scenario.surface.params["condition"]
    slower, faster = (spec.lr for spec in result.scenario.optimizers)
    assert 0.97 * limit < slower < limit < faster < 1.03 * limit
    under, over = (run.y[1:] / run.y[:-1] for run in result.runs)
    assert ((under > -1) & (under < 0)).all()
    assert (over < -1).all()
    assert [run.outcome for run in result.runs] == ["minimum", "diverged"]


@pytest.mark.parametrize("seed", range(5))
def test_noise(seed):
    constant, decaying = (np.abs(places(run)[-50:]).mean() for run in runs("noise", seed=seed))
    assert constant > 0.3
    assert decaying < constant / 2


def test_wells():
    gd, momentum, adam = runs("wells")
    assert {gd.outcome, momentum.outcome, adam.outcome} == {"minimum"}
    assert momentum.x[-1] < 0 < min(gd.x.min(), adam.x.min())
    assert momentum.loss[-1] < min(gd.loss[-1], adam.loss[-1]) - 0.5


def test_valley():
    assert_tuned("valley")
    gd, *others = runs("valley")
    assert gd.reached_at is None
    assert all(run.settled_at and run.y.min() < 0.1 for run in others)


@pytest.mark.parametrize("seed", range(5))
def test_batches(seed):
    example = next(each for each in EXAMPLES if each.name == "batches")
    result = replace(example, scenario=example.scenario | {"seed": seed}).run(Job())
    whole, some, few = result.runs
    assert len({spec.lr for spec in result.scenario.optimizers}) == 1
    assert result.horizon / result.plan.surface.rows == len(whole.x) - 1 == 3
    left = [(run.loss[-1] - result.floor) / (run.loss[0] - result.floor) for run in result.runs]
    assert max(left[1:]) < 0.01 < 0.4 < left[0]
    assert length(few) > 2 * length(some)


def test_cliff():
    plain, clipped = runs("cliff")
    flung = np.diff(plain.x).argmin()
    assert abs(plain.x[flung]) < 0.05
    assert plain.x[flung + 1] < plain.x[-1] - 3
    assert (np.diff(clipped.loss) < 0).all()
    assert np.abs(np.diff(places(clipped))).max() < 0.21
    assert clipped.settled_at < plain.settled_at


def test_minima():
    found = runs("minima")
    assert len({(round(run.x[-1]), round(run.y[-1])) for run in found}) == 3
    assert all(run.outcome == "minimum" and run.loss[-1] < 1e-5 for run in found)


@each_example
def test_an_example_fits_its_card_and_its_view(example):
    assert f"test_{example.name}" in globals()
    assert len(example.title) <= 22
    assert len(example.line) <= 95
    result = example.run(Job())
    assert 2 <= len(result.runs) <= 4
    (left, right), (bottom, top) = result.plan.surface.domain
    for run in result.runs:
        in_view = (left < run.x) & (run.x < right) & (bottom < run.y) & (run.y < top)
        assert in_view.all() or run.outcome == "diverged"
    names = [spec.name for spec in result.scenario.optimizers]
    if len(set(names)) == len(names):
        assert result.plan.colors == [RACE.index(name) for name in names]
    for spec, optimizer in zip(example.scenario["optimizers"], result.plan.optimizers, strict=True):
        assert spec.get("lr") != optimizer.default_lr


@each_example
@pytest.mark.parametrize("theme", COLORS)
def test_a_picture_has_each_path_in_its_place_and_colour(server, example, theme):
    reply = server.client.get(f"/page/gallery/{example.name}?theme={theme}&release=any")
    assert reply.headers["content-type"] == "image/webp"
    assert len(reply.content) <= 20_000
    pixels = np.array(Image.open(io.BytesIO(reply.content)), dtype=int)
    assert pixels.shape == (270, 480, 3)

    result = example.run(Job())
    (left, right), (bottom, top) = framing(result, Job())
    scale = 480 / (right - left)
    assert scale == pytest.approx(270 / (top - bottom))
    inks = [COLORS[theme][color] for color in result.plan.colors]
    known = np.array([ImageColor.getrgb(color) for color in (*inks, *GROUND[theme])])
    nearest = np.linalg.norm(pixels[:, :, None] - known, axis=-1).argmin(axis=-1)
    for index, run in enumerate(result.runs):
        along = np.interp(np.linspace(0, len(run.x) - 1, 2000), range(len(run.x)), places(run))
        cells = {(int((top - at.imag) * scale), int((at.real - left) * scale)) for at in along}
        seen = np.array([nearest[y, x] for y, x in cells if 0 <= y < 270 and 0 <= x < 480])
        # Other paths cover some of it, and a run that leaves for good is drawn no further.
        assert (seen == index).mean() > 0.25, run.label
        assert (seen < len(inks)).mean() > 0.8 or run.outcome == "diverged", run.label


def test_a_crowd_gets_one_picture_which_only_its_release_keeps(server):
    release = re.search(r"static/(\w+)/", server.client.get("/join").text)[1]

    def get(release):
        return server.client.get(f"/page/gallery/ravine?theme=dark&release={release}")

    with ThreadPoolExecutor(40) as pool:
        replies = list(pool.map(get, [release] * 40))
    assert {(reply.status_code, reply.content) for reply in replies} == {(200, get("old").content)}
    assert "immutable" in replies[0].headers["cache-control"]
    assert get("old").headers["cache-control"] == "no-store"


def test_pictures_are_for_the_page_and_its_examples_alone(server):
    assert server.client.get("/page/gallery/moon?theme=dark&release=any").status_code == 404
    assert server.client.get("/page/gallery/ravine?theme=sepia&release=any").status_code == 422
    assert "gallery" not in server.client.get("/openapi.json").text
