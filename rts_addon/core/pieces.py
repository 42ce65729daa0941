"""The units, unit types, Job Factories and stores of a scenario."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Annotated

from .animation.states import STATE_INDEX
from .jobs.types import factory_jobs
from .problem import Problem
from .schema import Count, NotNegative, Point, Positive, Range, suggest

DEFAULT_TEAM = "blue"
VISION_IN_RADII = 16


def require_known(key: str, name: str, known: Collection[str], what: str) -> None:
    if name not in known:
        raise Problem(key, f"there is no {what} {name!r}", suggest(name, known))


@dataclass(frozen=True)
class Clip:
    """What the game needs to know of an action."""

    length: NotNegative  # seconds
    hit: NotNegative | None = None  # seconds from its start; halfway if left out
    speed: Positive | None = None  # the ground speed at which the feet stay planted


@dataclass(frozen=True)
class Skill:
    """An Action Skill: a heavy blow that takes the place of an attack whenever it is ready."""

    damage: NotNegative = 25.0
    stun: NotNegative = 1.5  # seconds
    cooldown: NotNegative = 6.0  # seconds


@dataclass(frozen=True)
class UnitType:
    radius: Positive = 0.5
    speed: NotNegative = 3.0
    health: Positive = 100.0
    vision: NotNegative | None = None  # follows the radius if left out
    damage: NotNegative = 10.0
    capacity: Annotated[int, Range(1)] = 15
    jobs: tuple[str, ...] | None = None  # the Job Factories' jobs that it takes; all if left out
    skills: tuple[Skill, ...] = ()
    clips: dict[str, Clip] = field(default_factory=dict)  # by state
    caravan_range: Positive | None = None  # makes it a Caravan, which the navigation mesh surrounds

    def __post_init__(self) -> None:
        for state in self.clips:
            require_known("clips", state, STATE_INDEX, "state")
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
