"""Job types as a scenario declares them, the built-in ones, and the facts that they need and produce."""

import difflib
from dataclasses import dataclass, field
from typing import Annotated

from ...base.problem import Problem
from ...base.schema import Count, Positive, Range
from ...base.spelling import NameIndex

# The facts that the game derives. Any other string is a user-defined fact, which a unit remembers from when
# it has brought it about until a job uses it up.
AT_TARGET = "target in reach"
AT_STORE = "store in reach"
STORE_KNOWN = "a store of its team"
HANDS_FREE = "hands free"
OTHER_LOAD = "another resource in hand"
AFFORDED = "cost in stock"
CHUNK_READY = "a chunk to pick up"
LOADED = "resource in hand"
STORED = "resource in store"
BUILT = "target built"
REPAIRED = "target repaired"
DEFEATED = "target dead"
TRAILING = "behind the target"
ALONGSIDE = "beside the target"

YIELDS = (CHUNK_READY, LOADED)  # results that take a resource out of a Job Factory
ESCORTS = (TRAILING, ALONGSIDE)
# The derived facts that a user's job type may need or result in, with their tooltips.
NEEDS = {
    AT_TARGET: "The unit stands at the Job Factory that offers this job",
    AT_STORE: "The unit stands at a store of its team, or at its Caravan",
    HANDS_FREE: "The unit carries nothing",
}
RESULTS = {
    CHUNK_READY: "Each stroke cuts some of the resource loose, to be picked up and delivered",
    LOADED: "Each stroke puts some of the resource in the unit's hands, to be delivered",
    BUILT: "Strokes work through the amount, and then the Job Factory rises as an obstacle",
    REPAIRED: "Strokes work through the amount, or give a friendly unit back its health",
    TRAILING: "The unit trails the target",
    ALONGSIDE: "The unit walks in a place alongside the target",
}
DERIVED = frozenset({*NEEDS, *RESULTS, STORE_KNOWN, OTHER_LOAD, AFFORDED, STORED, DEFEATED})


@dataclass(frozen=True)
class JobType:
    """A kind of work: the facts that it needs, its result, and the animation state that shows it."""

    result: str
    needs: tuple[str, ...] = (AT_TARGET,)  # brought about in this order
    state: str = "chop"  # the animation state of each stroke
    label: str = ""  # from its name if left out
    resource: str | None = None
    uses_up: tuple[str, ...] = ()  # remembered facts that no longer hold afterwards
    cost: dict[str, Count] = field(default_factory=dict)  # from the stock: once to build, else each stroke
    mends: Positive = 10.0  # the health that a stroke gives back to a unit
    pace: Annotated[float, Range(0.05, 2)] = 1.0  # on the way there, as a factor on the natural speed

    def __post_init__(self) -> None:
        object.__setattr__(self, "result", NameIndex(DERIVED).resolve(self.result))  # in any case or spacing
        if not self.result.strip() or self.result in DERIVED - {*RESULTS}:
            choices = ", ".join(map(repr, RESULTS))
            raise Problem("result", f"{self.result!r} is no result", f"Use {choices} or words of your own")
        if self.result not in RESULTS and (near := difflib.get_close_matches(self.result, RESULTS, 1, 0.87)):
            raise Problem("result", f"{self.result!r} looks misspelt", f"The nearest is {near[0]!r}")
        if self.result in YIELDS and not self.resource:
            raise Problem("resource", "this job yields something, and does not say what", "Name a resource")
        if derived := DERIVED.intersection(self.uses_up):
            raise Problem("uses_up", f"{min(derived)!r} follows from the game, and cannot be used up")

    @property
    def doubt(self) -> str:
        """A warning about a setting that is allowed but can hardly be meant. Empty if there is none."""
        if self.resource and self.result not in RESULTS:
            return f"yields no {self.resource}, since its result is {self.result!r} and not {LOADED!r}"
        return ""


GATHER = "gather"
ATTACK = "attack"  # enemies offer it, and nothing else can
JOB_TYPES = {
    "harvest": JobType(CHUNK_READY, state="harvest", resource="food"),
    "chop_wood": JobType(CHUNK_READY, state="chop", resource="wood"),
    "mine": JobType(CHUNK_READY, state="mine", resource="minerals"),
    GATHER: JobType(LOADED, (CHUNK_READY, AT_TARGET), state="gather", resource="wood"),
    "build": JobType(BUILT, state="build", cost={"wood": 20}),
    "repair": JobType(REPAIRED, state="build"),
    "follow": JobType(TRAILING, ()),
    "caravan": JobType(ALONGSIDE, ()),
}
