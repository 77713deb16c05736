"""A compiled loop, and how to run it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .instructions import Floats, Integers
from .kernel import run_blocks
from .simd import LANES

Rows = dict[str, Floats]
"""Results by name."""

NO_NOISE = np.empty((0, 2))
NO_COLUMNS = np.empty((0, 0))
# Reading an instruction takes about as long as applying it to this many lanes.
_DISPATCH_LANES = 24


class Feed(NamedTuple):
    """What a run reads besides its inputs. A batch size of 0 means every row."""

    noise: Floats = NO_NOISE
    columns: Floats = NO_COLUMNS
    batch_size: int = 0
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Program:
    code: Integers
    sections: Integers
    means: Integers
    outputs: Integers
    output_names: tuple[str, ...]
    """The rows of a result; the last one is `last_step`."""
    initial: Floats
    inputs: Mapping[str, int]
    varying: Integers
    varying_names: tuple[str, ...]
    block: int
    step_work: int
    row_work: int
    batch_work: int

    def work(self, lanes: int, steps: int, rows: int = 0, batch_size: int = 0) -> int:
        """The cost of a run, in additions on one lane."""
        per_row = self.row_work * (rows + _DISPATCH_LANES) if rows else 0
        per_batch = self.batch_work * (batch_size + _DISPATCH_LANES)
        per_step = (lanes + _DISPATCH_LANES) * self.step_work + lanes * (per_row + per_batch)
        # Each block gathers the rows, and shuffles those of its batches.
        per_step += -(-lanes // self.block) * (25 * rows + 200 * batch_size)
        return (steps + 1) * per_step

    def run(
        self,
        values: Mapping[str, float],
        lanes: Mapping[str, Floats],
        steps: int,
        feed: Feed,
        windows: Sequence[tuple[int, int]] = (),
        traced: int = 0,
    ) -> tuple[Rows, Rows]:
        """Each output's last value by lane, and the first `traced` outputs by step."""
        initial = self.initial.copy()
        for name, register in self.inputs.items():
            initial[register] = values[name]
        count = len(next(iter(lanes.values()))) if lanes else 1
        lane_values = np.array([lanes[name] for name in self.varying_names], dtype=np.float64)
        results = np.empty((len(self.output_names), count))
        trace = np.empty((traced, steps + 1))
        run_blocks(
            self.code,
            self.sections,
            self.means,
            self.outputs,
            initial,
            self.varying,
            lane_values.reshape(len(self.varying), count),
            np.array(windows, dtype=np.int64).reshape(-1, 2),
            feed.noise,
            feed.columns,
            feed.batch_size,
            feed.seed,
            steps,
            min(self.block, max(1, -(-count // LANES)) * LANES),
            results,
            trace,
        )
        names = self.output_names
        return dict(zip(names, results, strict=True)), dict(zip(names, trace, strict=False))
