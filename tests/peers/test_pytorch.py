"""These need PyTorch and Optax, so they run under `make test-peers`."""

import json
from pathlib import Path

import descent_lab as lab
import pytest
from numpy.testing import assert_allclose

from ..exported import SCENARIOS, assert_retraces
from ..reference import make


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_exported_pytorch_retraces_the_race(scenario):
    result = lab.run({"steps": 30} | scenario)
    assert_retraces(result.export("pytorch"), result)


def test_built_in_optimizers_export_as_torch_optim():
    source = lab.run().export("pytorch").decode()
    assert "torch.optim.SGD([w], lr=0.07 * 0.1, momentum=0.9" in source
    assert source.count("torch.optim.") == 4


def test_the_committed_references_are_what_the_libraries_give():
    committed = json.loads(Path(make.__file__).with_name("paths.json").read_text())
    fresh = make.paths()
    assert fresh.keys() == committed.keys()
    assert_allclose(list(fresh.values()), list(committed.values()), rtol=0, atol=1e-11)
