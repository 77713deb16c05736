"""The docs' examples run, and their tables match the product."""

import json
import os
import re
import subprocess
from pathlib import Path

import descent_lab as lab
import pytest
from descent_lab import cli
from descent_lab.export.formats import RACE_FORMATS
from descent_lab.formula.dialects import CLOCK_WORDS
from descent_lab.formula.functions import CONSTANTS, FUNCTIONS
from descent_lab.lessons.checks import mistakes
from descent_lab.lessons.loader import load
from descent_lab.pictures.view import View
from descent_lab.scenario.limits import STATED
from markdown_it import MarkdownIt
from numpy.testing import assert_array_equal

from .harness import COMMAND, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TEXT = {page.stem: page.read_text(encoding="utf-8") for page in PAGES}


def blocks(kind, *pages):
    tokens = (token for page in pages or TEXT for token in MarkdownIt().parse(TEXT[page]))
    found = [token.content for token in tokens if token.type == "fence" and token.info == kind]
    assert found
    return found


def test_python_examples(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for source in blocks("python"):
        exec(source, {})
        assert capsys.readouterr().out


def test_shell_examples(server, tmp_path):
    env = os.environ | {"PATH": f"{Path(COMMAND).parent}:{os.environ['PATH']}", "no_proxy": "*"}
    for source in blocks("sh", "api", "figures"):
        script = source.replace("curl http://127.0.0.1:8000", f"curl -fsS {server.url}")
        assert subprocess.check_output(["sh", "-ec", script], cwd=tmp_path, env=env)


def test_scenarios_and_formulas(post):
    scenarios = [
        *map(json.loads, blocks("json")),
        *({"surface": {"formula": text}} for text in blocks("surface")),
        *({"optimizers": [{"rule": text}]} for text in blocks("rule")),
        *({"optimizers": [{"name": "gd", "schedule": {"formula": f}}]} for f in blocks("schedule")),
    ]
    for scenario in scenarios:
        assert all(len(run["x"]) == 301 for run in post("trajectories", scenario)["runs"])


def test_typed_formulas_are_read_as_the_table_says():
    rows = re.findall(r"^\| `([^`]+)` \| `([^`]+)` \|$", TEXT["formulas"], re.M)
    assert len(rows) == 17
    for row in rows:
        assert_array_equal(*(lab.surface(surface={"formula": text}).z for text in row))
    refused = re.findall("`(.+?)`", TEXT["formulas"].partition("to the place:")[2])
    assert refused
    for text in refused:
        with pytest.raises(lab.ScenarioError):
            lab.surface(surface={"formula": text})


def test_the_example_lesson(tmp_path):
    (path := tmp_path / "clipping.md").write_text(*blocks("markdown"))
    assert mistakes(load(path)) == []


def test_every_public_name_is_documented(server):
    routes = server.client.get("/openapi.json").json()["paths"]
    wanted = {
        "api": [
            *(f"`{name}` | {limit:,} |" for name, limit in STATED.items()),
            *(f"`{name}`" for name in lab.Scenario.model_fields),
            *(f" {route.removeprefix('/api/v1')}`" for route in routes),
        ],
        "figures": [
            *(f"`{field.alias or name}`" for name, field in View.model_fields.items()),
            *(f"`{each.suffix}`" for each in RACE_FORMATS.values()),
        ],
        "formulas": [f"`{name}`" for name in CLOCK_WORDS],
        "workshop": [f"`{each.opts[0]}` | `{each.envvar}`" for each in cli.serve.params],
    }
    assert [name for page in wanted for name in wanted[page] if name not in TEXT[page]] == []


def test_the_table_of_functions_lists_each_by_its_whole_name():
    table = TEXT["formulas"].partition("## Operators and functions")[2].partition("\n## ")[0]
    assert set(re.findall(r"`([a-z]\w*)[`(]", table)) == {*FUNCTIONS, *CONSTANTS}


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\(([^)#]+)", TEXT[page.stem]):
            assert (page.parent / target).exists(), target
