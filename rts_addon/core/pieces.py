"""The units, unit types, Job Factories and stores of a scenario."""

from dataclasses import dataclass
from typing import Annotated

from .animation.spec import Animated
from .jobs.types import factory_jobs
from .schema import Count, NotNegative, Point, Positive, Range, require_known

DEFAULT_TEAM = "blue"
VISION_IN_RADII = 16


@dataclass(frozen=True)
class Skill:
    """An Action Skill: a heavy blow that takes the place of an attack whenever it is ready."""

    damage: NotNegative = 25.0
    stun: NotNegative = 1.5  # seconds
    cooldown: NotNegative = 6.0  # seconds


@dataclass(frozen=True)
class UnitType(Animated):
    radius: Positive = 0.5
    speed: NotNegative = 3.0
    health: Positive = 100.0
    vision: NotNegative | None = None  # follows the radius if left out
    damage: NotNegative = 10.0
    capacity: Annotated[int, Range(1)] = 15
    jobs: tuple[str, ...] | None = None  # the Job Factories' jobs that it takes; all if left out
    skills: tuple[Skill, ...] = ()
    caravan_range: Positive | None = None  # makes it a Caravan, which the navigation mesh surrounds

    def __post_init__(self) -> None:
        super().__post_init__()
        for job in self.jobs or ():
            require_known("jobs", job, factory_jobs(), "job")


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


@dataclass(frozen=True)
class Factory:
    id: str
    job: str
    position: Point
    radius: Positive = 0.5
    amount: Count = 30
    per_stroke: Annotated[int, Range(1)] = 5
    resource: str | None = None  # the job's own if left out

    def __post_init__(self) -> None:
        require_known("job", self.job, factory_jobs(), "job")


@dataclass(frozen=True)
class Store:
    id: str
    position: Point
    radius: Positive = 1.0
    team: str = DEFAULT_TEAM
