import json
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
        ("tune", {"optimizers": ["gd"]}, "Settles at step 5"),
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
