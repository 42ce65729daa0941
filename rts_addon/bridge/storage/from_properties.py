"""What the panels store, as the core's records. Only `rulebook` knows whether the names in them exist."""

from typing import Any

from ...core.base.problem import Problem
from ...core.base.schema import label_of
from ...core.movement.formations.shapes import FormationType
from ...core.scenario.entities import FactoryType
from ...core.scenario.rules import job_types
from ...core.scenario.rules.abilities import Ability
from ...core.scenario.rules.job_tasks import RESERVED_NAMES
from ...core.scenario.rules.job_types import JobType
from ...core.scenario.rules.skills import EFFECT_KEYS, Effect, Skill
from ..protocols import TagProperties, UnitTypeProperties
from .rule_names import job_of, key_of, words
from .wiring import state_meant

LEAST_LENGTH = 1e-3
LEAST_SPACING = 1.1
RESERVED_JOBS = (*RESERVED_NAMES, job_types.GATHER)


def typed(value: float) -> float:
    """Blender's floats are single: 1.1 comes back a hair off, which may be beyond a limit."""
    return float(f"{value:.6g}")


def length(value: float) -> float | None:
    """None for 0, which leaves it to the game."""
    return max(typed(value), LEAST_LENGTH) if value else None


def label(entry: Any, key: str) -> str:
    return "" if label_of(key) == entry.name else entry.name


def cost(entries: Any) -> dict[str, int]:
    total: dict[str, int] = {}
    for entry in entries:
        if resource := words(entry.name):
            total[resource] = min(total.get(resource, 0) + entry.amount, 10**6)
    return total


def effects(entries: Any) -> tuple[Effect, ...]:
    kinds = ((entry.kind.lower(), entry) for entry in entries)
    return tuple(
        Effect(kind, **{key: typed(getattr(entry, key)) for key in EFFECT_KEYS[kind]})
        for kind, entry in kinds
    )


def skills(unit_type: UnitTypeProperties) -> tuple[Skill, ...]:
    """The single skill that `use_skill` turns on comes before those of the list."""
    single = Skill(unit_type.skill_damage, unit_type.skill_stun, unit_type.skill_cooldown)
    listed = (
        Skill(
            typed(skill.damage),
            typed(skill.stun),
            typed(skill.cooldown),
            state=state_meant(skill) or Skill.state,
            radius=typed(skill.radius),
            effects=effects(skill.effects),
        )
        for skill in unit_type.skills
    )
    return (single, *listed) if unit_type.use_skill else tuple(listed)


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


def job_type(entry: Any, key: str) -> JobType:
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


def _facts(entries: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (words(entry.name) for entry in entries))))
