"""One unit's job."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ...scenario.rules.job_planner import Vector
from ...scenario.rules.job_tasks import PlanningDomain
from ...state.stock import Cost
from ..approach.targets import Destination
from .sites import FactorySite


@dataclass(eq=False)
class Job:
    """The work that one unit was ordered to do, and how far it has come with it."""

    target: FactorySite | int  # a Job Factory, or the row of a friend that offers the job
    recipe: PlanningDomain
    ordered: FactorySite | int  # what was clicked, from which the target may have moved on
    anchor: FactorySite | int  # where it last worked, or else what was clicked; its cluster lies round this
    team: str  # the unit's
    stroke_began: int = 0  # the tick
    vector: Vector = ()  # what is left to do; the first step is under way
    cut: int = 0  # the amount that it has cut, which lies at its feet until it picks it up
    chunk: FactorySite | None = None  # takes the place of `cut` where the Job Factory drops chunks
    filling: bool = False  # its hands are not full yet, and it means to take more
    spots: Mapping[str, Destination] = field(default_factory=dict)  # by fact, such as "store in reach"
    unreachable: frozenset[Destination] = frozenset()  # to which it has found no path
    known_detour: Destination | None = None  # the last one to which its path was found to be long

    def forget_unreachable_factories(self) -> None:
        """Give them another chance, since felling may have opened a way."""
        if self.unreachable:
            self.unreachable = frozenset(
                each for each in self.unreachable if not isinstance(each, FactorySite)
            )

    def cost_of(self, name: str) -> Cost:
        """Return what the next stroke of this job type costs."""
        if name != self.recipe.name or isinstance(self.target, int):
            return self.recipe.kinds[name].cost
        return {} if self.target.paid else self.target.cost
