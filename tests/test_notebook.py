"""The exported notebook: it runs, retraces the race, and keeps its user's words as text."""

import json
import re
from html import unescape

import descent_lab as lab
import nbformat
import numpy as np
import pytest
from descent_lab.formula.formula import SURFACE, read
from descent_lab.formula.tex import to_latex
from markdown_it import MarkdownIt
from nbclient import NotebookClient
from numpy.testing import assert_allclose

from .exported import AWKWARD_LABELS, SCENARIOS

LABELS = [*AWKWARD_LABELS, r"_a $\frac$ *b* `c` [d](e)"]
MIXED = {
    "surface": "linear_regression",
    "noise": 0.1,
    "optimizers": [
        {"name": "momentum", "batch_size": 16, "schedule": "cosine", "clip_norm": 1},
        {"name": "momentum", "params": {"beta": 0.5}},
        {"name": "momentum", "params": {"average": False}},
        {"rule": "before = 0.9*before + w\nw = w - lr*g/start", "params": {"start": 2}},
    ],
}
NAMES_OF_OURS = {
    "surface": {
        "formula": "dx = x*PARAMS\ndx^2 + u1*y^2 + if(path > 0, 1/path, 0)",
        "params": {"PARAMS": 2, "u1": 3, "path": 0},
    }
}


def notebook_of(result):
    notebook = nbformat.reads(result.export("notebook").decode(), 4)
    nbformat.validate(notebook)
    return notebook


def assert_same_paths(paths, result):
    assert list(paths) == [run.label for run in result.runs]
    for run in result.runs:
        assert_allclose(paths[run.label], np.column_stack([run.x, run.y]), rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("scenario", [*SCENARIOS, MIXED, NAMES_OF_OURS])
def test_the_code_retraces_the_race(scenario):
    result, names = lab.run({"steps": 30} | scenario), {}
    sources = [cell.source for cell in notebook_of(result).cells if cell.cell_type == "code"]
    with np.errstate():
        exec("\n".join(sources[:-2]), names)
    assert_same_paths(names["paths"], result)


@pytest.mark.parametrize(
    "scenario",
    [
        {"steps": 50},
        {"steps": 30} | MIXED,
        {"surface": "rosenbrock", "optimizers": [{"name": "gd", "lr": 1}]},
        {
            "surface": {"formula": "sqrt(x + 2) - y^2/9 + x^2"},
            "steps": 20,
            "optimizers": [{"name": "gd", "label": label} for label in LABELS],
        },
    ],
)
def test_a_kernel_runs_it_and_draws_two_figures(scenario):
    result = lab.run(scenario)
    notebook = notebook_of(result)
    report = "import json\nprint(json.dumps({k: v.tolist() for k, v in paths.items()}))"
    notebook.cells.append(nbformat.v4.new_code_cell(report))
    NotebookClient(notebook, timeout=300).execute()
    *outputs, paths = (each for cell in notebook.cells for each in cell.get("outputs", []))
    assert_same_paths(json.loads(paths.text), result)
    assert sum("image/png" in each.get("data", {}) for each in outputs) == 2
    assert [each.text for each in outputs if each.get("name") == "stderr"] == []


@pytest.mark.parametrize("label", LABELS)
def test_a_label_stays_text_in_markdown(label):
    result = lab.run(steps=1, optimizers=[{"rule": "w = w - lr*g", "label": label}])
    page = MarkdownIt().render(notebook_of(result).cells[0].source)
    assert set(re.findall(r"<(\w+)", page)) <= {"h1", "p", "span"}
    assert label.replace("\n", " ") in unescape(re.sub("<.*?>", "", page))
    assert not re.search(r"(?<!<span>)[$\\]", page)


@pytest.mark.parametrize(
    ("formula", "latex"),
    [
        ("(x + 1)^2/sqrt(y)", r"\frac{{\left( x + 1 \right)}^{2}}{\sqrt{y}}"),
        (
            "beta1*abs(x) - 1e-8*y",
            r"{\beta}_{1} \cdot \left\vert x \right\vert - {1 \times 10^{-8}}",
        ),
        ("min(x, y, 1)", r"\mathrm{min} \left( x , y , 1 \right)"),
        ("x if x >= y else my_own", r"\begin{cases} x & \text{if } x \ge y \\ \mathrm{my\_own} &"),
    ],
)
def test_formulas_are_written_in_latex(formula, latex):
    (line,) = to_latex(read(formula, SURFACE, frozenset(["beta1", "my_own"])))
    assert line.startswith(f"f = {latex}")


def test_a_diverging_run_leaves_the_top_of_the_notebooks_chart(monkeypatch):
    import matplotlib.pyplot as plt  # noqa: PLC0415 (it chooses a backend)

    plt.switch_backend("agg")
    monkeypatch.setattr(plt, "show", lambda: None)
    result, names = lab.run(optimizers=["adam", {"name": "gd", "lr": 0.5}]), {}
    cells = json.loads(result.export("notebook"))["cells"]
    for cell in [each for each in cells if each["cell_type"] == "code"][:-1]:
        exec(cell["source"], names)
    chart = plt.gcf().axes[1]
    plt.close("all")
    top = chart.get_ylim()[1]
    assert top < 1000 * result.runs[0].loss[0]
    for line, run in zip(chart.lines, result.runs, strict=True):
        drawn = np.array(line.get_ydata())
        np.testing.assert_allclose(drawn[drawn <= top], run.loss[run.loss <= top], rtol=1e-6)
