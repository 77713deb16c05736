"""Which explanation to give. Each speaks of steps already shown, so it stays true while left up."""

from collections.abc import Iterator

from . import ground, rules, settings, valleys
from .moment import Moment
from .phrases import Observation

_CAUSES = (
    ("unmoved", settings.unmoved),
    ("steps taken", settings.steps_taken),
    ("negative rate", settings.negative_rate),
    ("hollows", ground.hollows),
    ("partings", ground.partings),
    ("zigzags", valleys.zigzags),
    ("widening", valleys.widening),
    ("schedule", settings.calming),
    ("schedule", settings.decay),
    ("plateaus", ground.plateaus),
    ("rescaling", rules.crossing),
    ("saddles", ground.saddles),
    ("leaps", ground.leaps),
    ("jostling", settings.jostling),
    ("momentum", rules.outrunning),
    ("coasting", rules.cresting),
    ("hopping", rules.hopping),
    ("overshoots", valleys.overshoots),
    ("creeping", valleys.creeping),
    ("rescaling", rules.rescaling),
    ("coasting", rules.coasting),
    ("small steps", settings.small_steps),
)
"""The most telling first. Each yields ways to tell one thing, and the first that fits is used."""


def causes(now: Moment, said: set[str]) -> Iterator[Observation]:
    for topic, sentences in _CAUSES:
        if topic not in said:
            yield from (Observation(parts, (topic,)) for parts in sentences(now))
