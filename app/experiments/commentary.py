"""The sentence that the page shows as a race plays: what has happened, and why."""

import logging
from dataclasses import dataclass
from itertools import chain

import numpy as np

from .race import Race
from .remarks.causes import causes
from .remarks.clock import Clock, cuts
from .remarks.conclusion import conclusion
from .remarks.facts import Facts
from .remarks.moment import Moment
from .remarks.news import news
from .remarks.opening import opening
from .remarks.phrases import Observation, fits
from .remarks.standings import standings


@dataclass
class Remark:
    at: float
    """The share of the clock from which it shows, until the next."""
    parts: list[str | int]
    """An int stands for the label of the run with that index."""


@np.errstate(all="ignore")
def _remarks(race: Race, by_data: bool) -> list[Remark]:
    clock = Clock(race, by_data)
    facts = Facts(race, clock)
    remarks = [Remark(0.0, opening(facts))]
    said: set[str] = set()
    # In a short race, several cuts fall within one tick. The first stands for them all.
    shares = {clock.tick_at(share): share for share in reversed(cuts(clock, facts.events))}
    # All the moments are made first, so that their stretches can be measured together.
    for moment in [Moment(facts, tick) for tick in sorted(shares) if tick]:
        # A remark stays true, so one that explains is left up rather than replaced by a filler.
        is_wanted = len(remarks) == 1 or (len(moment.going) > 1 and "standings" not in said)
        fillers = (Observation(parts, ("standings",)) for parts in standings(moment))
        candidates = chain(news(moment, said), causes(moment, said), fillers if is_wanted else ())
        if found := next((each for each in candidates if fits(each.parts)), None):
            said.update(found.topics)
            remarks.append(Remark(shares[moment.tick], found.parts))
    return [*remarks, Remark(1.0, conclusion(facts))]


def commentary(race: Race, by_data: bool = False) -> list[Remark]:
    """With `by_data`, `race` is one from `race_by_data`, and the clock counts its examples."""
    try:
        return _remarks(race, by_data)
    except Exception:
        # The race is still worth showing without its sentence.
        logging.getLogger(__name__).exception("The commentary failed")
        return []
