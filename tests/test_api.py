import itertools
import json
import re

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

JSON = {"Content-Type": "application/json"}
AXIS = {"over": "lr", "from": 0.01, "to": 1}
FULL = {
    "surface": {"formula": "sin(x)*cos(y) + a*x^2", "params": {"a": 0.1}},
    "optimizers": [
        "SGD",
        {"name": "Adam", "schedule": {"name": "Inverse_Time", "unit": "Step"}, "clip_norm": 1},
        {"name": "adam", "params": {"Beta1": 0.5}},
        {"rule": "m = beta*m + g\nw = w - lr*sign(m)", "params": {"beta": 0.5}},
    ],
    "noise": 0.1,
}


def test_an_empty_scenario_runs_the_opening_race(post):
    reply = post("trajectories", {})
    assert [run["label"] for run in reply["runs"]] == ["GD", "Momentum", "RMSprop", "Adam"]
    assert all(len(run[name]) == 301 for run in reply["runs"] for name in ("x", "y", "loss"))
    assert (reply["scenario"]["start"], reply["scenario"]["target"]) == ([-4, 1], 0.001)


@pytest.mark.parametrize(
    "scenario",
    [
        FULL,
        {"surface": "sparse_features", "batch_size": 9},
        {
            "surface": {
                "name": "linear_regression",
                "data": {"input": [10, 20, 35], "target": [1, 500, 2]},
            }
        },
        {"surface": "pure_saddle", "optimizers": ["gd"] * 12},
    ],
)
def test_the_filled_scenario_gives_the_same_runs(post, scenario):
    reply = post("trajectories", scenario)
    assert post("trajectories", reply["scenario"]) == reply
    assert len({run["label"] for run in reply["runs"]}) == len(reply["runs"])


def test_divergence_is_a_result_and_the_others_go_on(server):
    body = {
        "surface": "rosenbrock",
        "optimizers": [{"name": "gd", "lr": 1}, "adam"],
        "details": True,
    }
    reply = server.client.post("/api/v1/trajectories", json=body)
    assert not re.search("NaN|Infinity", reply.text)
    gd, adam = reply.json()["runs"]
    assert (gd["outcome"], len(gd["x"]), len(adam["x"])) == ("diverged", 4, 301)
    assert None not in gd["loss"]


@pytest.mark.parametrize(
    ("route", "body", "field", "words"),
    [
        ("trajectories", {"step": 3}, "step", "Did you mean 'steps'"),
        ("trajectories", {"surface": "rosenbrok"}, "surface.name", "Did you mean 'rosenbrock'"),
        ("trajectories", {"optimizers": ["adom"]}, "optimizers[0].name", "Did you mean 'adam'"),
        (
            "trajectories",
            {"optimizers": [{"name": "adam", "learning_rate": 1}]},
            "optimizers[0].learning_rate",
            "'lr'",
        ),
        (
            "trajectories",
            {"optimizers": [{"name": "adam", "params": {"beta": 1}}]},
            "optimizers[0].params.beta",
            "Did you mean 'beta",
        ),
        (
            "trajectories",
            {"optimizers": [{"name": "adam", "params": {"beta1": 1}}]},
            "optimizers[0].params.beta1",
            "below 1",
        ),
        (
            "trajectories",
            {"optimizers": [{"name": "adam", "params": {"eps": "tiny"}}]},
            "optimizers[0].params.eps",
            "number",
        ),
        (
            "trajectories",
            {"optimizers": [{"name": "gd", "lr": -1}]},
            "optimizers[0].lr",
            "greater than or equal to 0",
        ),
        (
            "trajectories",
            {"optimizers": [{"name": "gd", "lr": True}]},
            "optimizers[0].lr",
            "not true or false",
        ),
        (
            "trajectories",
            {"optimizers": [{"name": "gd", "lr": "0,1"}]},
            "optimizers[0].lr",
            "with a point",
        ),
        (
            "trajectories",
            {"optimizers": [{"name": "gd", "rule": "w = g"}]},
            "optimizers[0]",
            "not both",
        ),
        (
            "trajectories",
            {"optimizers": [{"rule": "w = w - rl*g"}]},
            "optimizers[0].rule",
            "'rl' has no value",
        ),
        ("trajectories", {"optimizers": [{"rule": "v = g"}]}, "optimizers[0].rule", "never moves"),
        (
            "trajectories",
            {
                "optimizers": [
                    {"name": "gd", "schedule": {"name": "cosine", "params": {"warmup": 50}}}
                ]
            },
            "optimizers[0].schedule.params.length",
            "greater than warmup",
        ),
        ("trajectories", {"optimizers": ["gd"] * 13}, "optimizers", "at most 12"),
        (
            "trajectories",
            {"surface": {"formula": "x", "params": {"a": 1}}},
            "surface.params.a",
            "Unknown parameter",
        ),
        (
            "trajectories",
            {"surface": {"formula": "log(x)"}, "start": [-1, 0]},
            "start",
            "no finite value",
        ),
        (
            "trajectories",
            {"surface": {"domain": [[1, 0], [0, 1]]}},
            "surface.domain",
            "low to high",
        ),
        (
            "trajectories",
            {"surface": {"name": "linear_regression", "data": {"input": [1, 2], "target": [1]}}},
            "surface.data",
            "target has 1",
        ),
        (
            "trajectories",
            {"surface": {"name": "logistic_regression", "data": {"input": [1], "target": [-1]}}},
            "surface.data.target",
            "0 or 1",
        ),
        ("trajectories", {"batch_size": 4}, "batch_size", "surface with data"),
        ("trajectories", {"version": 2}, "version", "newer"),
        ("trajectories", {"steps": 10**6}, "steps", "100000"),
        (
            "trajectories",
            {"steps": 10**5, "optimizers": ["gd"] * 12},
            "steps",
            "limit is 1,500,000",
        ),
        ("trajectories", [], "", "JSON object"),
        ("surface", {"resolution": 5000}, "resolution", "512"),
        ("sweeps", {"axes": [AXIS | {"over": "params.beta"}]}, "axes[0].over", "cannot be swept"),
        ("sweeps", {"axes": [AXIS | {"from": 0, "scale": "log"}]}, "axes[0].from", "above zero"),
        ("sweeps", {"axes": [AXIS, AXIS]}, "axes[1].over", "different"),
        (
            "sweeps",
            {"axes": [AXIS | {"count": 4096}, AXIS | {"over": "start.x", "count": 4096}]},
            "axes",
            "cells",
        ),
        (
            "sweeps",
            {
                "steps": 10**5,
                "axes": [AXIS | {"count": 1024}, AXIS | {"over": "start.x", "count": 1024}],
            },
            "",
            "work allowed",
        ),
        (
            "sweeps",
            {
                "surface": "linear_regression",
                "axes": [{"over": "params.rows", "from": 10, "to": 50_000, "count": 1500}],
            },
            "",
            "work allowed",
        ),
        (
            "league",
            {"optimizers": [{"rule": "w = w - lr*g".ljust(2000)}] * 12},
            "",
            "shorter formulas",
        ),
        ("tune", {"steps": 10**5, "budget": 60_000}, "", "work allowed"),
        ("league", {"surfaces": ["bowl", "boal"]}, "surfaces[1].name", "Did you mean 'bowl'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_field_and_the_cure(post, route, body, field, words):
    (fault,) = post(route, body, 422)["detail"]
    assert fault["field"] == field
    assert words in fault["msg"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b'{"optimizers": [{"name": "gd", "lr": NaN}]}', "finite"),
        (b'{"optimizers": [{"name": "gd", "lr": 1e999}]}', "finite"),
        (b'{"surface": {"params": {"angle": -Infinity}}}', "finite"),
        (b'{"steps": 3,}', "line 1"),
        (b'{"steps": 3, "steps": 4}', "twice"),
        (b'{"\\ud800": 1}', "Unknown field"),
        (b'{"surface": {"formula": "x + \\ud800"}}', ""),
        (b'{"optimizers": [{"name": "gd", "label": "\\ud800"}]}', "string"),
        (b"[" * 100_000, "nested"),
        (b'{"steps": ' + b"9" * 9000 + b"}", "too long"),
        (b'{"label": "\xe9"}', "UTF-8"),
        (b"", "Send a JSON object"),
    ],
    ids=range(12),
)
def test_broken_json_is_a_422(server, content, words):
    reply = server.client.post("/api/v1/trajectories", content=content, headers=JSON)
    assert reply.status_code == 422
    assert words in reply.json()["detail"][0]["msg"]


def test_a_missing_content_type_is_named(server):
    reply = server.client.post("/api/v1/trajectories", data={"{}": ""})
    assert "Content-Type" in reply.json()["detail"][0]["msg"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(server, post, encoding):
    content = json.dumps(FULL, indent=2).replace("\n", "\r\n").encode(encoding)
    assert server.client.post("/api/v1/trajectories", content=content, headers=JSON).json() == post(
        "trajectories", FULL
    )


@pytest.mark.parametrize("streamed", [False, True])
def test_a_body_over_the_limit_is_a_413(server, streamed):
    limit = server.client.get("/api/v1/catalog").json()["limits"]["body_bytes"]
    content = b"{}".ljust(limit)
    assert (
        server.client.post("/api/v1/trajectories", content=content, headers=JSON).status_code == 200
    )
    reply = server.client.post(
        "/api/v1/trajectories",
        content=iter([content, b" "]) if streamed else content + b" ",
        headers=JSON,
    )
    assert reply.status_code == 413
    assert "limit" in reply.json()["detail"]


def test_the_catalog_describes_everything(server):
    catalog = server.client.get("/api/v1/catalog").json()
    assert [len(catalog[kind]) for kind in ("surfaces", "optimizers", "schedules")] == [20, 14, 6]
    for entry in (*catalog["surfaces"], *catalog["optimizers"], *catalog["schedules"]):
        assert entry["formula"]
        for parameter in entry["params"]:
            assert parameter["meaning"]
            assert parameter["range"][0] <= parameter["default"] <= parameter["range"][1]


def test_holes_are_null(post):
    reply = post("surface", {"surface": {"formula": "log(x) + y^2"}, "resolution": 3})
    assert reply["z"][1][:2] == [None, None]


def test_every_example_in_the_schema_runs(server):
    schema = server.client.get("/openapi.json").json()
    ran = 0
    for path, methods in schema["paths"].items():
        if "post" in methods and "{" not in path:
            name = methods["post"]["requestBody"]["content"]["application/json"]["schema"][
                "$ref"
            ].rpartition("/")[2]
            for example in schema["components"]["schemas"][name]["examples"]:
                assert server.client.post(path, json=example).status_code == 200, path
                ran += 1
    assert ran == 12


def test_generated_requests_find_no_error_and_no_breach_of_the_schema(server):
    checks = [
        not_a_server_error,
        status_code_conformance,
        content_type_conformance,
        response_schema_conformance,
    ]
    schema = schemathesis.openapi.from_url(f"{server.url}/openapi.json")
    operations = [result.ok() for result in schema.get_all_operations()]
    assert len(operations) == 24

    @settings(max_examples=15, suppress_health_check=list(HealthCheck))
    @given(data=st.data())
    def probe(strategy, data):
        data.draw(strategy).call_and_validate(base_url=server.url, checks=checks, timeout=120)

    for operation, mode in itertools.product(operations, schemathesis.GenerationMode):
        if operation.method == "post" or mode == schemathesis.GenerationMode.POSITIVE:
            probe(operation.as_strategy(generation_mode=mode))
