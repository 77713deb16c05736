"""The one loop that runs every flat program, a block of lanes at a time.

At each step it evaluates the loss, retires the lanes that are no longer finite, lets the watches
look, and advances. A race is one lane with a trace; a map is many lanes without.
"""

import numpy as np

from .instructions import OPERANDS, VECTOR_BYTES, WIDE, Floats, Integers, Register, execute
from .jit import entry, helper, inline
from .simd import LANES, any_lane, many_lanes, read, total

# Registers that the kernel itself reads or fills.
STEP, NOISE_X, NOISE_Y, X, Y, ALIVE, ROW_X, ROW_Y, FIRST_COLUMN = range(9)
MAX_COLUMNS = 3
FIRST_FREE = FIRST_COLUMN + MAX_COLUMNS
# Sections of the code. The watches follow them.
SETUP, ALL_ROWS, EVALUATE, BATCH_ROWS, ADVANCE, FIRST_WATCH = range(6)
ROWS_AT_ONCE = 256


@inline
def _register(memory: Floats, index: int, mask: int = WIDE) -> Register:
    address = np.int64(memory.ctypes.data) + index * memory.strides[0]
    return address, np.int64(mask), many_lanes()


@helper
def _average_rows(
    code: Integers,
    sections: Integers,
    section: np.int64,
    means: Integers,
    memory: Floats,
    lanes: int,
    columns: Floats,
    rows: Integers,
) -> None:
    """Fill the means of one section. Here the vectors run along the rows, lane by lane."""
    for begin in range(0, len(rows), ROWS_AT_ONCE):
        count = min(ROWS_AT_ONCE, len(rows) - begin)
        whole = count - count % LANES
        for column in range(len(columns)):
            for row in range(count):
                memory[FIRST_COLUMN + column, row] = columns[column, np.uint64(rows[begin + row])]
        for lane in range(lanes):
            if not memory[ALIVE, lane]:
                continue
            memory[ROW_X, 0] = memory[X, lane]
            memory[ROW_Y, 0] = memory[Y, lane]
            execute(code, sections[section, 0], sections[section, 1], count)
            for mean in range(len(means)):
                if means[mean, 0] != section:
                    continue
                source, mask, target = means[mean, 1], means[mean, 2], means[mean, 3]
                value = memory[target, lane] if begin else 0.0
                if whole:
                    terms = _register(memory, source, mask)
                    partial = read(terms, 0)
                    for v in range(VECTOR_BYTES, 8 * whole, VECTOR_BYTES):
                        partial = partial + read(terms, v)
                    value += total(partial)
                for row in range(whole, count):
                    value += memory[source, row & mask]
                memory[target, lane] = value / len(rows) if begin + count == len(rows) else value


@inline
def _any_lane_failed(memory: Floats, loss: Register, lanes: int) -> bool:
    x, y, alive = _register(memory, X), _register(memory, Y), _register(memory, ALIVE)
    for v in range(0, 8 * lanes, VECTOR_BYTES):
        # A quick sieve: the sum is finite only if its terms are.
        probe = read(x, v) + read(y, v) + read(loss, v)
        if any_lane((probe * 0.0 != 0.0) & (read(alive, v) != 0.0)):
            return True
    return False


@helper
def _retire(
    memory: Floats, lane: int, outputs: Integers, results: Floats, column: int, last_step: int
) -> None:
    memory[ALIVE, lane] = 0.0
    for index in range(len(outputs)):
        results[index, column] = memory[outputs[index, 0], lane & outputs[index, 1]]
    results[len(outputs), column] = last_step


@entry
def run_blocks(
    code: Integers,
    sections: Integers,
    means: Integers,
    outputs: Integers,
    initial: Floats,
    varying: Integers,
    lane_values: Floats,
    windows: Integers,
    noise: Floats,
    columns: Floats,
    batch_size: int,
    seed: int,
    steps: int,
    block: int,
    results: Floats,
    trace: Floats,
) -> None:
    """Fill `results` with each output and the last finite step; output 0 is the loss."""
    row_count = columns.shape[1]
    # The spare vector takes a lane-by-lane write's overrun and staggers registers in the cache.
    stride = max(block, ROWS_AT_ONCE if row_count else 0) + LANES + 8
    buffer = np.zeros(len(initial) * stride + LANES)
    aligned = -np.int64(buffer.ctypes.data) % 64 // 8
    memory = buffer[aligned : aligned + len(initial) * stride].reshape(len(initial), stride)
    code = code.copy()
    for index in range(len(code)):
        for field in range(1, 3 + 2 * OPERANDS, 2):
            code[index, field] = _register(memory, code[index, field])[0]
    loss = _register(memory, outputs[0, 0], outputs[0, 1])
    in_order = np.arange(row_count)
    shuffled = np.arange(row_count)

    for begin in range(0, results.shape[1], block):
        lanes = running = min(block, results.shape[1] - begin)
        for index in range(len(initial)):
            memory[index, 0] = initial[index]
        for lane in range(block):
            memory[ALIVE, lane] = lane < lanes
            for index in range(len(varying)):
                memory[varying[index], lane] = lane_values[index, begin + min(lane, lanes - 1)]
        execute(code, sections[SETUP, 0], sections[SETUP, 1], lanes)
        if batch_size:
            np.random.seed(seed)
        position = row_count

        for step in range(steps + 1):
            memory[STEP, 0] = step
            if row_count:
                _average_rows(
                    code, sections, np.int64(ALL_ROWS), means, memory, lanes, columns, in_order
                )
            execute(code, sections[EVALUATE, 0], sections[EVALUATE, 1], lanes)
            if lanes == 1 or _any_lane_failed(memory, loss, lanes):
                for lane in range(lanes):
                    value = memory[outputs[0, 0], lane & outputs[0, 1]]
                    finite = np.isfinite(memory[X, lane]) & np.isfinite(memory[Y, lane])
                    if memory[ALIVE, lane] and not (finite and np.isfinite(value)):
                        _retire(memory, lane, outputs, results, begin + lane, step - 1)
                        running -= 1
                if not running:
                    break
            for watch in range(len(windows)):
                if windows[watch, 0] <= step <= windows[watch, 1]:
                    section = FIRST_WATCH + watch
                    execute(code, sections[section, 0], sections[section, 1], lanes)
            for index in range(len(trace)):
                trace[index, step] = memory[outputs[index, 0], 0]
            if step == steps:
                break
            if len(noise):
                memory[NOISE_X, 0] = noise[step, 0]
                memory[NOISE_Y, 0] = noise[step, 1]
            if batch_size:
                if position >= row_count:
                    for row in range(row_count):
                        shuffled[row] = row
                    np.random.shuffle(shuffled)
                    position = 0
                batch = shuffled[position : position + batch_size]
                _average_rows(
                    code, sections, np.int64(BATCH_ROWS), means, memory, lanes, columns, batch
                )
                position += batch_size
            execute(code, sections[ADVANCE, 0], sections[ADVANCE, 1], lanes)

        for lane in range(lanes):
            if memory[ALIVE, lane]:
                _retire(memory, lane, outputs, results, begin + lane, steps)
