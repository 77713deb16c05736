"""Files and summaries of every result, through the library, the API and the command."""

import io
import json
import logging
import subprocess
import sys
from functools import cache
from xml.etree import ElementTree

import descent_lab as lab
import numpy as np
import pytest
from descent_lab.cli import main
from descent_lab.export.figures.fonts import families_for
from descent_lab.export.kinds import KINDS
from PIL import Image
from pypdf import PdfReader

from .links import link
from .test_cli import invoke

FEW = {"steps": 40, "optimizers": ["gd", {"name": "adam", "label": "<b>$a_1$"}]}
REQUESTS = {
    "run": FEW,
    "remedies": FEW,
    "surface": {"surface": "ackley", "resolution": 40},
    "sweep": {"axes": [{"over": "lr", "from": 0.01, "to": 0.1, "count": 200}]},
    "tune": FEW | {"budget": 64},
    "league": FEW | {"surfaces": ["bowl", "beale", "booth"], "budget": 64},
    "ensemble": FEW | {"noise": 1, "seeds": 4},
    "averages": {},
    "saddles": {"dimension": 30, "samples": 1000},
}
ROUTES = {name: f"{kind.route}/exports" for name, kind in KINDS.items()}
DARK = {"theme": "dark", "size": "column"}
SCRIPTS = [
    "Κάθοδος спуск",
    "الانحدار",
    "ירידה",
    "梯度下降 學習",
    "モーメンタム",
    "경사 하강",
    "प्रवणता",
    "অবতরণ",
    "சாய்வு",
    "ความชัน",
]


@cache
def result_of(name):
    return getattr(lab, name)(REQUESTS[name])


def test_each_kind_has_a_function_a_command_and_a_test():
    assert set(KINDS) == set(REQUESTS) == set(main.commands) - {"serve", "check"}
    assert set(KINDS) < set(lab.__all__)


@pytest.mark.parametrize("name", REQUESTS)
def test_all_three_give_the_same_picture(name, server, tmp_path):
    result_of(name).save(tmp_path / "library.PNG", DARK)
    view = json.dumps(DARK)
    done = invoke(name, "-", "-o", tmp_path / "command.png", "--view", view, body=REQUESTS[name])
    assert done.exit_code == 0, done.stderr
    reply = server.client.post(f"/api/v1{ROUTES[name]}/png", json=REQUESTS[name] | {"view": DARK})
    assert reply.headers["content-type"] == "image/png"
    assert reply.content == (tmp_path / "library.PNG").read_bytes()
    assert reply.content == (tmp_path / "command.png").read_bytes()
    assert np.median(Image.open(io.BytesIO(reply.content)).convert("L")) < 80


@pytest.mark.parametrize("name", REQUESTS)
def test_json_is_the_routes_reply_whatever_the_view(name, post, tmp_path):
    view = {"window": [[0, 1], [0, 1]], "step": 3, "axis": "epochs"}
    result_of(name).save(tmp_path / "result.json", view)
    reply = post(KINDS[name].route[1:] or "trajectories", REQUESTS[name])
    assert json.loads((tmp_path / "result.json").read_bytes()) == reply
    assert post(f"{ROUTES[name][1:]}/json", REQUESTS[name] | {"view": view}) == reply


@pytest.mark.parametrize(
    ("name", "suffix", "holds"),
    [
        ("run", "svg", b"&lt;b&gt;$a_1$"),
        ("run", "pdf", b"%PDF"),
        ("run", "csv", b"label,step"),
        ("run", "py", b"import numpy"),
        ("run", "ipynb", b'"nbformat"'),
        ("tune", "html", b"<body>\n<svg"),
        ("league", "pdf", b"%PDF"),
    ],
)
def test_the_suffix_chooses_the_format(name, suffix, holds, tmp_path):
    result_of(name).save(str(tmp_path / f"a.b.{suffix}"))
    assert holds in (tmp_path / f"a.b.{suffix}").read_bytes()


def test_a_link_stands_for_its_view():
    view, race = {"mode": "overlay", "step": 5, "logHeight": False}, result_of("run")
    address = f"http://lab.test/{link({'surface': 'beale'}, **view)})."
    assert race.export("png", address) == race.export("png", view) != race.export("png")


@pytest.mark.parametrize(
    ("name", "file", "options", "words"),
    [
        ("run", "a.jpg", {}, "End the name in .json, .png, .svg, .pdf, .gif"),
        ("run", "png", {}, "cannot be saved as 'png'"),
        ("tune", "a.gif", {}, "End the name in .json, .png, .svg, .pdf or .html"),
        ("run", "a.png", {"view": {"mod": "3d"}}, "view.mod: Unknown field 'mod'. Did you mean"),
        ("run", "a.csv", {"view": {"step": -1}}, "view.step: "),
        ("run", "a.png", {"view": {"panel": "data"}}, "view.panel: Only a surface with data"),
        ("run", "a.png", {"view": "3d"}, "view: Give an object"),
        ("run", "a.png", {"view": "{mode}"}, "view: This is not valid JSON"),
        ("run", "a.png", {"view": link({})[:-5]}, "view: The link was cut short"),
        ("run", "a.png", {"view": "#v2.abcd"}, "view: The link has format version 2"),
        ("run", "a.png", {"sliders": ["run1.lr"]}, "sliders: Only a race's replay"),
        ("tune", "a.html", {"sliders": ["run1.lr"]}, "sliders: Only a race's replay"),
        ("run", "a.html", {"sliders": ["run9.lr"]}, "sliders"),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_the_file(name, file, options, words, tmp_path):
    (kept := tmp_path / file).write_text("mine")
    with pytest.raises(lab.ScenarioError) as refusal:
        result_of(name).save(kept, **options)
    assert words in str(refusal.value)
    assert kept.read_text() == "mine"


@pytest.mark.parametrize(
    ("route", "body", "field"),
    [
        ("exports/jpeg", {}, "format"),
        ("tune/exports/gif", {}, "format"),
        ("exports/png", {"view": {"size": "poster"}}, "view.size"),
        ("exports/png", {"veiw": {}}, "veiw"),
        ("exports/pdf", {"sliders": ["run1.lr"]}, "sliders"),
        ("sweeps/exports/png", {}, "axes"),
    ],
)
def test_the_api_names_the_field_at_fault(post, route, body, field):
    assert post(route, body, 422)["detail"][0]["field"] == field


def test_a_replays_size_is_stated_beforehand(post, server, tmp_path):
    body = FEW | {"view": None, "sliders": ["run2.lr"]}
    size = post("exports/html/size", body)["bytes"]
    assert size == result_of("run").replay_size(sliders="run2.lr")
    assert len(server.client.post("/api/v1/exports/html", json=body).content) == pytest.approx(
        size, rel=0.25
    )
    done = invoke("run", "-", "-o", tmp_path / "a.html", "--slider", "run2.lr", body=FEW)
    assert f"about {size / 1e6:.2f} MB" in done.stderr
    assert (tmp_path / "a.html").stat().st_size == pytest.approx(size, rel=0.25)


def test_the_command_writes_json_under_a_suffix_that_names_no_format(tmp_path):
    done = invoke("sweep", "-", "-o", tmp_path / "out.dat", body=REQUESTS["sweep"])
    assert "Writing JSON" in done.stderr
    assert (tmp_path / "out.dat").read_bytes() == result_of("sweep").export("json")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["tune", "-", "-o", "a.gif"], "cannot be saved as 'a.gif'"),
        (["run", "-", "-o", "a.dat"], "Or give --format"),
        (["run", "-", "--view", "{}"], "Name one with -o"),
        (["run", "-", "--format", "pytroch"], "Did you mean 'pytorch'?"),
    ],
)
def test_the_command_refuses(arguments, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = invoke(*arguments, body={})
    assert done.exit_code
    assert words in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", REQUESTS)
def test_a_result_is_told_briefly_and_shown_safely(name):
    result = result_of(name)
    assert 20 < len(repr(result)) < 700
    assert "array(" not in repr(result)
    shown = result._repr_html_()
    assert "<b>" not in shown
    assert ("<iframe" in shown) == (name == "run")
    assert ("<table" in shown) == (name in ("remedies", "tune", "league"))
    assert ("<img" in shown) == (name not in ("run", "remedies", "league"))


def test_the_parts_of_a_result_are_told_briefly():
    assert repr(result_of("run")["GD"]).startswith("<Run 'GD': moving after 40 steps, at (")
    parts = [
        result_of("tune").evidence[0],
        result_of("ensemble").runs[0],
        result_of("averages").averages[0],
        result_of("league").fixtures[0],
    ]
    assert max(len(repr(part)) for part in parts) < 500


def test_matplotlib_is_loaded_only_to_draw():
    code = (
        "import sys, descent_lab as lab, descent_lab.web.application\n"
        "race = lab.run(); repr(race); race.export('notebook'); race.export('html')\n"
        "print('matplotlib' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def labelled(labels):
    return lab.run(steps=3, optimizers=[{"name": "gd", "label": label} for label in labels])


@pytest.mark.filterwarnings("error")
def test_common_scripts_are_drawn_and_stay_text(caplog):
    for text, bold in ((text, bold) for text in SCRIPTS for bold in (False, True)):
        assert not any("Last Resort" in name for name in families_for(text, bold))
    race, view = labelled(SCRIPTS), {"mode": "overlay", "part": "surface"}
    with caplog.at_level(logging.WARNING):
        svg, pdf = race.export("svg", view), race.export("pdf", view)
    assert caplog.messages == []
    assert set(SCRIPTS) <= set(ElementTree.fromstring(svg).itertext())
    assert set("".join(SCRIPTS)) <= set(PdfReader(io.BytesIO(pdf)).pages[0].extract_text())


@pytest.mark.filterwarnings("error")
def test_a_letter_that_no_font_holds_gets_its_scripts_sign():
    assert families_for("Adam, β₁") == ["DejaVu Sans"]
    assert families_for("\U00013000")[-1].startswith("Last Resort")
    assert labelled(["\U00013000"]).export("png").startswith(b"\x89PNG")
