"""A seeded walk over all the controls. After each action, the screen is the API's answer.

For a longer hunt: WALK_SEEDS=100-119 WALK_ACTIONS=300 pytest tests/browser/test_random_walk.py
"""

import os

import pytest

from .walker import Walker

FIRST, LAST = map(int, os.environ.get("WALK_SEEDS", "1-3").split("-"))
ACTIONS = int(os.environ.get("WALK_ACTIONS", "60"))


@pytest.mark.parametrize("seed", range(FIRST, LAST + 1))
def test_the_screen_is_the_answer_to_what_was_entered(visit, server, post, seed):
    catalog = server.client.get("/api/v1/catalog").json()
    walker = Walker(visit(reduced_motion="reduce"), post, catalog, seed)
    try:
        for _ in range(ACTIONS):
            walker.step()
    except Exception as error:
        error.add_note("The walk so far: " + " ".join(walker.log))
        raise
