"""The units, unit types, Job Factories and stores of a scenario."""

from dataclasses import dataclass
from typing import Annotated

from ..base.problem import Problem
from ..base.schema import Count, NotNegative, Point, Positive, Range
from .animation.clips import AnimationSpec
from .rules.effects import Effect, require_blow_effects
from .rules.skills import Skill, StanceName

DEFAULT_TEAM = "blue"
VISION_IN_RADII, VISION_IN_RANGES = 16, 1.25  # by default a unit sees the further of these

AtLeastOne = Annotated[int, Range(1)]


@dataclass(frozen=True)
class UnitType(AnimationSpec):
    radius: Positive = 0.5
    speed: NotNegative = 3.0
    health: Positive = 100.0
    vision: NotNegative | None = None  # follows the radius if left out
    damage: NotNegative = 10.0
    capacity: AtLeastOne = 15
    jobs: tuple[str, ...] | None = None  # the work that it takes; all if left out. Any unit can escort
    skills: tuple[Skill, ...] = ()
    caravan_range: Positive | None = None  # makes it a Caravan, which the navigation mesh surrounds
    range: NotNegative = 0.0  # how far it shoots, from its centre to the enemy's rim; 0 is melee
    projectile_speed: Positive | None = None  # follows the range if left out
    fires_on_the_move: bool = False
    cooldown: NotNegative = 0.0  # the least seconds from the start of one attack to the next
    effects: tuple[Effect, ...] = ()  # of each attack, besides its damage
    stance: StanceName = "aggressive"
    abilities: tuple[str, ...] = ()
    offers: tuple[str, ...] = ()  # the jobs that it gives to its friends, as an elder gives follow

    def __post_init__(self) -> None:
        super().__post_init__()
        require_blow_effects(self.effects)


@dataclass(frozen=True)
class Unit:
    """A figure that is left out comes from the unit's type."""

    id: str
    position: Point
    type: str | None = None
    team: str = DEFAULT_TEAM
    heading: float = 0.0
    radius: Positive | None = None
    speed: NotNegative | None = None
    health: Positive | None = None
    vision: NotNegative | None = None
    damage: NotNegative | None = None
    scale: Positive = 1.0  # of its model, and so of its clips' speeds
    range: NotNegative | None = None
    stance: StanceName | None = None
    offers: tuple[str, ...] | None = None
    health_share: Annotated[float, Range(0.001, 1)] | None = None  # with which it starts
    route: tuple[Point, ...] | None = None  # it rolls along this; round and round, if the ends meet

    def __post_init__(self) -> None:
        if self.route is not None and len(set(self.route)) < 2:
            raise Problem("route", "needs at least two different points")


@dataclass(frozen=True)
class FactoryType:
    """A preset: what a Job Factory is like, wherever it stands."""

    job: str
    radius: Positive | None = None
    amount: Count = 30
    per_stroke: AtLeastOne = 5
    resource: str | None = None
    places: AtLeastOne | None = None
    drops_chunks: bool = False
    cost: dict[str, Count] | None = None


@dataclass(frozen=True)
class Factory:
    id: str
    job: str
    position: Point
    radius: Positive = 0.5
    amount: Count = FactoryType.amount  # of its resource, or of work
    per_stroke: AtLeastOne = FactoryType.per_stroke
    resource: str | None = None  # the job's own if left out
    places: AtLeastOne | None = None  # how many work at it at once; as many as fit if left out
    drops_chunks: bool = False  # what is cut falls as loose chunks, which anyone may gather
    cost: dict[str, Count] | None = None  # the job's own if left out


@dataclass(frozen=True)
class Store:
    id: str
    position: Point
    radius: Positive = 1.0
    team: str = DEFAULT_TEAM
