import csv
import io
import json
import subprocess

import descent_lab as lab
import numpy as np
import pytest
from PIL import Image

from .exported import AWKWARD_LABELS, SCENARIOS, assert_retraces

AWKWARD = {"steps": 20, "optimizers": [{"name": "gd", "label": label} for label in AWKWARD_LABELS]}


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_exported_numpy_retraces_the_race(scenario):
    result = lab.run({"steps": 30} | scenario)
    assert_retraces(result.export("numpy"), result)


def test_the_curl_command_runs(server, post):
    command = server.client.post(
        "/page/curl", json={"scenario": AWKWARD, "server": server.url}
    ).json()
    printed = subprocess.run(["sh", "-c", command], capture_output=True, check=True).stdout
    assert json.loads(printed) == post("trajectories", AWKWARD)


def test_csv_is_exact_and_its_labels_stay_text():
    result = lab.run(AWKWARD)
    rows = list(csv.DictReader(io.StringIO(result.export("csv").decode("utf-8-sig"), newline="")))
    assert [row["label"] for row in rows[::21]] == [AWKWARD_LABELS[0], "'=1+1", *AWKWARD_LABELS[2:]]
    assert [float(row["x"]) for row in rows[:21]] == result.runs[0].x.tolist()


def test_the_gif_moves():
    image = Image.open(
        io.BytesIO(
            lab.run(surface="rosenbrock", optimizers=[{"name": "gd", "lr": 1}, "adam"]).export(
                "gif"
            )
        )
    )
    first = np.array(image.convert("RGB"))
    image.seek(image.n_frames - 1)
    assert image.n_frames > 40
    assert (np.array(image.convert("RGB")) != first).any(axis=2).sum() > 500


def test_figures_label_the_axes_with_the_writers_names():
    result = lab.run(surface={"formula": r"\theta_1^2 + 2\theta_0^2"}, steps=3)
    layout = result.figure().layout
    assert (layout.xaxis.title.text, layout.yaxis.title.text) == ("θ₀", "θ₁")
    assert "ylabel='θ₁'" in json.loads(result.export("notebook"))["cells"][-3]["source"]


def test_the_figure_animates_to_the_end_of_each_path():
    result = lab.run(AWKWARD)
    figure = result.figure()
    assert figure.frames[-1].data[0].x[-1] == result.runs[0].x[-1]
    assert figure.data[1].name == "&lt;a href=x&gt;y&lt;/a&gt;"
