"""Converts stored properties into the core's records. `to_properties` does the reverse.

The names that a record holds are not checked here. `SceneRules` does that.
"""

from collections.abc import Callable, Iterable
from typing import Any

from ...core.base.known_names import label_of
from ...core.base.problem import Problem
from ...core.base.spelling import name_key
from ...core.movement.formations.shapes import FormationType
from ...core.scenario.buildings import BuildingType
from ...core.scenario.entities import FactoryType
from ...core.scenario.rules import job_types
from ...core.scenario.rules.abilities import Ability
from ...core.scenario.rules.effects import EFFECT_KINDS, Effect
from ...core.scenario.rules.job_tasks import RESERVED_NAMES
from ...core.scenario.rules.job_types import JobType
from ...core.scenario.rules.skills import Skill
from ...core.scenario.rules.stats import UNIT_STATS, Quantity
from ..protocols import (
    CostProperties,
    EffectProperties,
    JobTypeProperties,
    NameProperties,
    RuleProperties,
    SkillProperties,
    TagProperties,
    UnitTypeProperties,
)
from .rule_names import job_of, key_of, words
from .wiring import state_meant

LEAST_LENGTH = 1e-3
LEAST_SPACING = 1.1
RESERVED_JOBS = (*RESERVED_NAMES, job_types.GATHER)


def typed(value: float) -> float:
    """Return the number as the user typed it, by rounding to six digits.

    Blender stores 32-bit floats, so 1.1 comes back slightly off, which may be beyond a limit.
    """
    return float(f"{value:.6g}")


def length(value: float) -> float | None:
    """Return a stored length, or None for 0, which leaves it to the game."""
    return max(typed(value), LEAST_LENGTH) if value else None


# Amounts and counts are read as they are stored.
_STAT_READERS: dict[Quantity, Callable[[float], float]] = {
    "length": typed,
    "velocity": typed,
    "acceleration": typed,
    "angle": typed,
    "turn_rate": typed,
    "seconds": typed,
    "amount": float,
    "count": int,
    "share": typed,
}


def applies(name: str, unit_type: UnitTypeProperties) -> bool:
    """Whether a stat means anything for this type. One that does not is hidden, and left out of the game."""
    return unit_type.attack == "RANGED" or UNIT_STATS[name].section not in ("ranged", "turret")


def stats(unit_type: UnitTypeProperties) -> dict[str, Any]:
    """Return its stats by name, without those that can follow from a unit's size."""
    found: dict[str, Any] = {}
    for name, stat in UNIT_STATS.items():
        if stat.from_size or not applies(name, unit_type):
            continue
        value = _STAT_READERS[stat.quantity](getattr(unit_type, name))
        if stat.default is not None:
            found[name] = value
        elif value:  # at 0 it is left to the game
            found[name] = max(value, LEAST_LENGTH, stat.lowest)
    return found


def label(entry: RuleProperties, key: str) -> str:
    """Return a rule's label, or "" if it follows from its key."""
    return "" if label_of(key) == entry.name else entry.name


def cost(entries: Iterable[CostProperties]) -> dict[str, int]:
    """Return the amounts by resource. Entries for the same resource add up."""
    total: dict[str, int] = {}
    for entry in entries:
        if resource := words(entry.name):
            total[resource] = min(total.get(resource, 0) + entry.amount, 10**6)
    return total


def effects(entries: Iterable[EffectProperties]) -> tuple[Effect, ...]:
    kinds = ((entry.kind.lower(), entry) for entry in entries)
    return tuple(
        Effect(kind, **{key: typed(getattr(entry, key)) for key in EFFECT_KINDS[kind].fields})
        for kind, entry in kinds
    )


def skill(entry: SkillProperties) -> Skill:
    number = float if entry.is_unrounded else typed
    return Skill(
        number(entry.damage),
        number(entry.stun),
        number(entry.cooldown),
        state=state_meant(entry) or Skill.state,
        radius=typed(entry.radius),
        effects=effects(entry.effects),
    )


def ability(entry: Any, key: str) -> Ability:
    is_area = entry.target == "AREA"
    return Ability(
        entry.target.lower(),
        effects(entry.effects),
        label=label(entry, key),
        hotkey="" if entry.hotkey == "NONE" else entry.hotkey,
        cooldown=typed(entry.cooldown),
        range=None if entry.target == "SELF" else length(entry.range),
        radius=length(entry.radius) if is_area else None,
        affects=entry.affects.lower() if is_area else "all",
        state=state_meant(entry) or None,
        everyone=entry.everyone,
    )


def job_type(entry: JobTypeProperties, key: str) -> JobType:
    if key in RESERVED_JOBS:
        raise Problem("name", "the game needs this name", "Choose another")
    result = words(entry.result)
    return JobType(
        result,
        _facts(entry.needs),
        state=state_meant(entry) or JobType.state,
        label=label(entry, key),
        resource=words(entry.resource) if result in job_types.YIELDS else None,
        uses_up=_facts(entry.uses_up),
        cost=cost(entry.cost),
        mends=typed(entry.mends),
        pace=typed(entry.pace),
    )


def formation(entry: Any, _key: str) -> FormationType:
    spacing = max(typed(entry.spacing), LEAST_SPACING) if entry.use_spacing else None
    return FormationType(entry.shape.lower(), entry.files or None, spacing)


def factory(tag: TagProperties) -> FactoryType:
    is_listed = tag.job == "GATHER" and tag.resource != "OTHER"
    return FactoryType(
        key_of(job_of(tag)),
        length(tag.radius),
        tag.amount,
        tag.per_stroke,
        words(tag.resource if is_listed else tag.resource_name) or None,
        tag.places or None,
        tag.drops_chunks,
        cost(tag.cost) if tag.use_cost else None,
    )


def building_type(tag: TagProperties) -> BuildingType:
    """Return a building's settings, without its footprint, its height and the names that it holds."""
    return BuildingType(
        tag.label.strip(),
        health=typed(tag.health),
        store=tag.store,
        damage=typed(tag.damage),
        range=typed(tag.range),
        cooldown=typed(tag.cooldown),
        projectile_speed=length(tag.projectile_speed),
        vision=length(tag.vision),
        cost=cost(tag.cost),
        build_time=typed(tag.build_time),
    )


def teams(entries: Iterable[NameProperties]) -> tuple[str, ...]:
    """Return the teams in a list, each once."""
    names = filter(None, (entry.name.strip() for entry in entries))
    return tuple({name_key(name): name for name in names}.values())


def _facts(entries: Iterable[NameProperties]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (words(entry.name) for entry in entries))))
