"""The rule tables of a play: the scenario's own rules, on top of the built-in and shipped ones."""

from dataclasses import dataclass, field
from typing import Protocol

from ..movement.formations.shapes import FORMATIONS, FormationType
from .buildings import BuildingType
from .entities import UnitType
from .presets import shipped
from .rules.abilities import Ability
from .rules.job_types import JOB_TYPES, JobType

TABLES = ("unit_types", "job_types", "abilities", "formations", "building_types")


class RuleTables(Protocol):
    """Anything that has the rule tables: a `Scenario` or a `LevelEdit`."""

    @property
    def unit_types(self) -> dict[str, UnitType]: ...
    @property
    def job_types(self) -> dict[str, JobType]: ...
    @property
    def abilities(self) -> dict[str, Ability]: ...
    @property
    def formations(self) -> dict[str, FormationType]: ...
    @property
    def building_types(self) -> dict[str, BuildingType]: ...


@dataclass
class Rules:
    """Holds a play's unit types, job types, abilities, formations and building types, by key."""

    unit_types: dict[str, UnitType] = field(default_factory=lambda: dict(shipped("unit_types")))
    job_types: dict[str, JobType] = field(default_factory=lambda: JOB_TYPES | shipped("job_types"))
    abilities: dict[str, Ability] = field(default_factory=lambda: dict(shipped("abilities")))
    formations: dict[str, FormationType] = field(
        default_factory=lambda: {shape: FormationType(shape) for shape in FORMATIONS} | shipped("formations")
    )
    building_types: dict[str, BuildingType] = field(default_factory=lambda: dict(shipped("building_types")))

    def extend(self, tables: RuleTables) -> "Rules":
        """Add these rules in place, replacing any of the same key. Returns self."""
        self.unit_types.update(tables.unit_types)
        self.job_types.update(tables.job_types)
        self.abilities.update(tables.abilities)
        self.formations.update(tables.formations)
        self.building_types.update(tables.building_types)
        return self
