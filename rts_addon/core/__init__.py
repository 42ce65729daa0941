"""The game. It needs numpy and the standard library, and nothing else.

The names here are the public API; the modules behind them may change.
"""

from .base.events import Event, Events
from .base.problem import Problem
from .movement.steering.model import SteeringModel
from .navigation.geometry.level import Obstacle
from .scenario.buildings import Building, BuildingType
from .scenario.entities import Factory, SpawnPoint, Store, Unit, UnitType
from .scenario.files import load_scenario, save_scenario
from .scenario.orders import (
    Build,
    Edit,
    LevelEdit,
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
from .scenario.presets import load_preset
from .scenario.rules.effects import Effect, InstantKind, StatusKind
from .scenario.rules.job_types import JobType
from .scenario.rules.skills import Skill
from .scenario.scenario import parse_scenario
from .sweeps import sweep
from .world import World
from .world_builder import build_world

__all__ = [
    "Build",
    "Building",
    "BuildingType",
    "Edit",
    "Effect",
    "Event",
    "Events",
    "Factory",
    "InstantKind",
    "JobType",
    "LevelEdit",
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
    "StatusKind",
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
    "load_preset",
    "load_scenario",
    "parse_scenario",
    "save_scenario",
    "sweep",
]
