import json
import re
import socket
import subprocess
from pathlib import Path

import descent_lab as lab
import pytest
from click.testing import CliRunner
from descent_lab.cli import main

from .harness import COMMAND

STORED = Path(__file__).parent / "stored" / "scenario-v1.json"


def invoke(*arguments, body=None):
    return CliRunner().invoke(
        main, list(map(str, arguments)), input=None if body is None else json.dumps(body)
    )


def test_a_version_one_scenario_keeps_its_result():
    ends = [run.x[-1] for run in lab.run(STORED).runs]
    assert ends == pytest.approx([-1.71088417108, -1.29853198702, -1.24], abs=1e-9)


def test_run_prints_the_scoreboard():
    lines = invoke("run", "-", body={}).stdout.splitlines()
    assert lines[0].startswith("Optimizer")
    assert lines[2].split()[:4:3] == ["Momentum", "96"]


@pytest.mark.parametrize(
    ("suffix", "begins"),
    [
        ("json", b'{"scenario"'),
        ("CSV", b"\xef\xbb\xbflabel,"),
        ("html", b"<"),
        ("gif", b"GIF89a"),
        ("py", b"import"),
    ],
)
def test_run_writes_by_suffix(tmp_path, suffix, begins):
    assert invoke("run", STORED, "-o", tmp_path / f"race.{suffix}").exit_code == 0
    assert (tmp_path / f"race.{suffix}").read_bytes().startswith(begins)


@pytest.mark.parametrize(
    ("command", "body", "words"),
    [
        ("tune", {"optimizers": ["gd"]}, "Nearby runs settle by step"),
        ("league", {"surfaces": ["bowl"]}, "Mean rank"),
        ("ensemble", {"noise": 1}, "Median"),
        (
            "sweep",
            {"axes": [{"over": "lr", "from": 0.07, "to": 0.09, "count": 2}]},
            '"outcome":["minimum","diverged"]',
        ),
    ],
)
def test_comparisons(command, body, words):
    assert words in invoke(command, "-", body=body).stdout


def cells(text):
    """A printed table's rows, by heading. Columns begin where their headings do."""
    head, *lines = text.partition("\n\n")[0].splitlines()
    columns = [(found.group(), found.start()) for found in re.finditer(r"\S+( \S+)*", head)]
    ends = [start for _, start in columns[1:]] + [None]
    return [
        {name: line[start:end].strip() for (name, start), end in zip(columns, ends, strict=True)}
        for line in lines
    ]


def race_as_printed(surface, row):
    params = dict(pair.split() for pair in row["Also tuned"].split(", ") if pair != "-")
    optimizer = {"name": row["Optimizer"], "lr": float(row["Rate"])}
    optimizer["params"] = {name: float(value) for name, value in params.items()}
    return lab.run(surface=surface, optimizers=[optimizer]).runs[0]


@pytest.mark.parametrize("terms", [{"betas": True}, {"lr_range": [0.03831201, 0.03831209]}])
def test_the_settings_that_tune_prints_give_the_results_that_it_prints(terms):
    rows = cells(invoke("tune", "-", body={"surface": "beale", **terms}).stdout)
    assert len(rows) == 4
    for row in rows:
        run = race_as_printed("beale", row)
        assert row["Final loss"] == f"{run.loss[-1]:.5g}"
        assert run.settled_at is None or f"Settles at step {run.settled_at}." in row["Result"]


def test_the_league_prints_its_terms_and_settings_that_repeat():
    body = {"surfaces": ["booth", "beale"], "optimizers": ["gd", "adam", "adadelta"]}
    text = invoke("league", "-", body=body).stdout
    for at, row in enumerate(cells(text)[:6]):
        run = race_as_printed(body["surfaces"][at // 3], row)
        assert row["Settles at"] == str(run.settled_at or "-")
        assert row["Final loss"] == f"{run.loss[-1]:.5g}"
    assert "Held for all: 300 steps" in text
    assert "Adam. Tuned: lr, beta1. Held: beta2 0.999, eps 1e-08" in text


def test_a_bad_scenario_leaves_the_output_alone(tmp_path):
    (kept := tmp_path / "race.csv").write_text("mine")
    done = invoke("run", "-", "-o", kept, body={"surface": "boul"})
    assert done.exit_code == 1
    assert "surface.name: Unknown surface 'boul'. Did you mean 'bowl'?" in done.stderr
    assert kept.read_text() == "mine"


def test_long_work_reports_progress():
    shares = []
    lab.league(progress=shares.append)
    assert shares == sorted(shares)
    assert shares[0] < 0.1 < 0.8 < shares[-1] <= 1


def test_a_busy_port_gets_a_clear_message():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = subprocess.run(
            [COMMAND, "serve"],
            env={"DESCENT_LAB_PORT": str(port)},
            capture_output=True,
            text=True,
            check=False,
        )
    assert done.returncode == 1
    assert f"Port {port} is in use" in done.stderr
