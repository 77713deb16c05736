"""Every limit on input, set above real use."""

from ..catalog.surfaces import MAX_ROWS
from ..formula import formula, groups, lexer, names, syntax

BODY_BYTES = 4 * 2**20
STEPS = 100_000
OPTIMIZERS = 12
LABEL_LENGTH = 80
COORDINATE = 1e12
SEED = 2**32 - 1
RESOLUTION = 512
AXIS_COUNT = 4096
CELLS = 1024 * 1024
SEEDS = 256
TUNING_BUDGET = 65_536
REPLY_VALUES = 1_500_000
WORK = 200_000_000_000
"""For one request to the server, in additions on one lane: some seconds of two cores."""
SERIES_LENGTH = 20_000

STATED = {
    "body_bytes": BODY_BYTES,
    "formula_length": lexer.MAX_LENGTH,
    "formula_brackets": groups.MAX_BRACKETS,
    "formula_depth": syntax.MAX_DEPTH,
    "formula_lines": formula.MAX_LINES,
    "formula_parameters": names.MAX_PARAMETERS,
    "steps": STEPS,
    "optimizers": OPTIMIZERS,
    "rows": MAX_ROWS,
    "label_length": LABEL_LENGTH,
    "resolution": RESOLUTION,
    "axis_count": AXIS_COUNT,
    "cells": CELLS,
    "seeds": SEEDS,
    "tuning_budget": TUNING_BUDGET,
    "reply_values": REPLY_VALUES,
    "series_length": SERIES_LENGTH,
    "work": WORK,
}
