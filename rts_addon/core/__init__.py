"""The game. It needs numpy and the standard library, and nothing else.

The names here are the public API; the modules behind them may change.
"""

from .base.events import Event, Events
from .base.problem import Problem
from .movement.steering.model import SteeringModel
from .navigation.geometry.level import Obstacle
from .scenario.buildings import Building, BuildingType
from .scenario.entities import Factory, SpawnPoint, Store, Unit, UnitType
from .scenario.files import load_scenario
from .scenario.orders import (
    Build,
    Move,
    Patrol,
    Rally,
    Research,
    Resume,
    Spawn,
    Stance,
    Stop,
    Target,
    Train,
    Use,
)
from .scenario.rules.effects import Effect
from .scenario.rules.job_types import JobType
from .scenario.rules.skills import Skill
from .scenario.scenario import parse_scenario
from .world import World
from .world_builder import build_world

__all__ = [
    "Build",
    "Building",
    "BuildingType",
    "Effect",
    "Event",
    "Events",
    "Factory",
    "JobType",
    "Move",
    "Obstacle",
    "Patrol",
    "Problem",
    "Rally",
    "Research",
    "Resume",
    "Skill",
    "Spawn",
    "SpawnPoint",
    "Stance",
    "SteeringModel",
    "Stop",
    "Store",
    "Target",
    "Train",
    "Unit",
    "UnitType",
    "Use",
    "World",
    "build_world",
    "load_scenario",
    "parse_scenario",
]
