"""Writes the core's records into the stored properties. `from_properties` does the reverse."""

from collections.abc import Iterable, Mapping
from typing import Any, assert_never, get_args

from bpy.types import Scene

from ...core.base.known_names import label_of
from ...core.movement.formations.shapes import FormationType
from ...core.scenario.buildings import BuildingType
from ...core.scenario.entities import FactoryType, UnitType
from ...core.scenario.rules.abilities import Ability
from ...core.scenario.rules.effects import Effect, EffectField
from ...core.scenario.rules.job_types import AT_TARGET, GATHER, JobType
from ...core.scenario.rules.research import Topic
from ...core.scenario.rules.skills import Skill
from ...core.scenario.rules.stats import UNIT_STATS
from ..protocols import (
    CostProperties,
    EffectProperties,
    NameProperties,
    PropertyList,
    RuleProperties,
    TagProperties,
    UnitTypeProperties,
)
from .from_properties import LEAST_LENGTH
from .rule_names import (
    NOUNS,
    building_types_in,
    editable_users,
    find,
    find_same,
    key_of,
    references,
    same_rule,
    set_job,
    unit_types_in,
    unused,
)
from .scene_rules import FLAGGED_JOBS, SceneRules

_BUILDING_NUMBERS = ("health", "store", "damage", "range", "cooldown", "projectile_speed", "build_time")


def add_rule(scene: Scene, kind: str, name: str = "") -> Any:
    """Add a rule to the scene's list of that kind, with defaults that play as they are, and select it."""
    rules = getattr(scene.rts, kind)
    rule = rules.add()
    rule.name = name.strip() or NOUNS[kind]
    if kind == "job_types":
        rule.needs.add().name = AT_TARGET
    elif kind == "abilities":
        rule.effects.add()
    setattr(scene.rts, f"{kind}_index", len(rules) - 1)
    return rule


def remove_rule(scene: Scene, kind: str, rule: RuleProperties) -> None:
    """Remove a rule, and the list entries that name it unless a shipped rule takes its place.

    A Job Factory keeps the name, and is then reported as a problem.
    """
    rules, name = getattr(scene.rts, kind), rule.name
    index = list(rules).index(rule)
    rules.remove(index)
    setattr(scene.rts, f"{kind}_index", max(0, min(index, len(rules) - 1)))
    if not SceneRules(scene).resolve(kind, name):
        for entries in references(scene, kind, editable_users(scene, kind, name)[1]):
            remove_named(entries, name)


def remove_named(entries: PropertyList[NameProperties], name: str) -> None:
    for index in reversed(range(len(entries))):
        if same_rule(entries[index].name, name):
            entries.remove(index)


def choose_jobs(unit_type: UnitTypeProperties, scene_rules: SceneRules, jobs: Iterable[str] | None) -> None:
    """Store which jobs a unit type takes. None means all, including job types that are added later."""
    taken = (
        set(scene_rules.work())
        if jobs is None
        else {scene_rules.resolve("job_types", job) or job for job in jobs}
    )
    unit_type.jobs = {job.upper() for job in FLAGGED_JOBS if job in taken}
    unit_type.job_choices.clear()
    for key in dict.fromkeys([*scene_rules.work(), *sorted(taken)]):
        if key not in FLAGGED_JOBS and (key in taken) != taken.issuperset(FLAGGED_JOBS):
            choice = unit_type.job_choices.add()
            choice.name, choice.takes = scene_rules.label("job_types", key), key in taken


def store_cost(entries: PropertyList[CostProperties], cost: Mapping[str, int]) -> None:
    entries.clear()
    for resource, amount in cost.items():
        entry = entries.add()
        entry.name, entry.amount = resource, amount


def store_skills(unit_type: UnitTypeProperties, skills: Iterable[Skill]) -> None:
    unit_type.skill_index = 0
    unit_type.skills.clear()
    for skill in skills:
        entry = unit_type.skills.add()
        _copy(skill, entry, "damage", "stun", "cooldown", "state", "radius")
        _store_effects(entry.effects, skill.effects)


def store_unit_type(authored: UnitTypeProperties, kind: UnitType, scene_rules: SceneRules) -> None:
    """Write all of a unit type but its animation."""
    _copy(kind, authored, *UNIT_STATS, "fires_on_the_move", "walks_through_friends")
    authored.can_move, authored.stance = bool(kind.speed), kind.stance.upper()
    authored.locomotion = kind.locomotion.upper()
    authored.use_stagger = kind.stagger is not None
    if kind.stagger is not None:
        authored.stagger = kind.stagger
    authored.attack = "RANGED" if kind.range else "MELEE"
    choose_jobs(authored, scene_rules, kind.jobs)
    store_skills(authored, kind.skills)
    store_cost(authored.cost, kind.cost)
    _store_effects(authored.effects, kind.effects)
    store_names(authored.abilities, (scene_rules.label("abilities", key) for key in kind.abilities))
    store_names(authored.offers, (scene_rules.label("job_types", key) for key in kind.offers))


def store_factory(tag: TagProperties, kind: FactoryType, scene_rules: SceneRules) -> None:
    set_job(tag, scene_rules.label("job_types", kind.job))
    _copy(kind, tag, "radius", "amount", "per_stroke", "places", "drops_chunks")
    tag.use_cost, tag.resource_name = kind.cost is not None, kind.resource or ""
    store_cost(tag.cost, kind.cost or {})
    if tag.job == GATHER.upper():
        listed = (kind.resource or "wood").upper()
        if listed != "OTHER" and listed in tag.bl_rna.properties["resource"].enum_items:
            tag.resource, tag.resource_name = listed, ""
        else:
            tag.resource = "OTHER"


def store_building(tag: TagProperties, kind: BuildingType, scene: Scene) -> None:
    """Write all of a building type but its footprint and its height, which are its model's."""
    _copy(kind, tag, "label", *_BUILDING_NUMBERS)
    tag.vision = 0 if kind.vision is None else max(kind.vision, LEAST_LENGTH)
    store_cost(tag.cost, kind.cost)
    store_types(tag.trains, "unit_type", kind.trains, unit_types_in(scene))
    topics = ((find(scene.rts.research, key), key) for key in kind.researches)
    store_names(tag.researches, (topic.name if topic else label_of(key) for topic, key in topics))


def copy_building(source: TagProperties, tag: TagProperties) -> None:
    """Give a building the settings of another. Its label stays."""
    _copy(source, tag, *_BUILDING_NUMBERS, "vision")
    store_names(tag.researches, [each.name for each in source.researches])
    store_names(tag.trains, [each.name for each in source.trains])
    for old, new in zip(source.trains, tag.trains, strict=True):
        if old.unit_type:
            new.unit_type = old.unit_type


def store_types(choices: PropertyList[Any], pointer: str, names: Iterable[str], known: list[Any]) -> None:
    """Fill a list of unit types or building types. One that is not `known` is kept by its name."""
    choices.clear()
    for name in names:
        choice = choices.add()
        choice.name = name
        if chosen := find(known, name):
            setattr(choice, pointer, chosen)


def store_rule(scene: Scene, kind: str, name: str, record: Ability | JobType | FormationType) -> None:
    """Overwrite the scene's rule of that name, or add a new one."""
    rules = getattr(scene.rts, kind)
    rule = find_same(rules, name) or add_rule(scene, kind, name)
    setattr(scene.rts, f"{kind}_index", list(rules).index(rule))
    if isinstance(record, Ability):
        _copy(record, rule, "cooldown", "range", "radius", "everyone")
        rule.target, rule.affects = record.target.upper(), record.affects.upper()
        rule.hotkey, rule.state = record.hotkey.upper() or "NONE", record.state or ""
        _store_effects(rule.effects, record.effects)
    elif isinstance(record, JobType):
        _copy(record, rule, "result", "state", "mends", "pace")
        rule.resource = record.resource or ""
        store_names(rule.needs, record.needs)
        store_names(rule.uses_up, record.uses_up)
        store_cost(rule.cost, record.cost)
    elif isinstance(record, FormationType):
        rule.shape = record.shape.upper()
        rule.files = record.files or 0
        rule.use_spacing = bool(record.spacing)
        rule.spacing = record.spacing or rule.spacing
    else:
        assert_never(record)


def store_research(scene: Scene, topics: Mapping[str, Topic], scene_rules: SceneRules) -> None:
    """Overwrite or add these topics. The scene's other topics stay, and so do the links to them."""
    names: dict[str, str] = {}
    for key, topic in topics.items():
        names[key] = unused(
            label_of(key, topic).strip() or NOUNS["research"], set(map(key_of, names.values()))
        )
    unit_types, rewritten = unit_types_in(scene), set(map(key_of, names.values()))
    for key, topic in topics.items():
        rule = find_same(scene.rts.research, names[key]) or add_rule(scene, "research", names[key])
        rule.time = topic.time
        store_cost(rule.cost, topic.cost)
        others = [child.name for child in rule.children if key_of(child.name) not in rewritten]
        store_names(rule.children, [*map(names.__getitem__, topic.children), *others])
        store_names(rule.unlocks, (scene_rules.label("abilities", each) for each in topic.unlocks))
        rule.upgrades.clear()
        for upgrade in topic.upgrades:
            entry = rule.upgrades.add()
            entry.figure, entry.factor, entry.add = upgrade.figure.upper(), upgrade.factor, upgrade.add
            store_types(entry.unit_types, "unit_type", upgrade.unit_types, unit_types)
        store_types(rule.unlocks_units, "unit_type", topic.unlocks_units, unit_types)
        store_types(
            rule.unlocks_buildings, "building_type", topic.unlocks_buildings, building_types_in(scene)
        )
    scene.rts.research_index = 0


def _copy(record: object, owner: object, *keys: str) -> None:
    """Copy fields to the properties of the same names. None is stored as 0."""
    for key in keys:
        value = getattr(record, key)
        setattr(owner, key, 0 if value is None else value)


def store_names(entries: PropertyList[Any], names: Iterable[str]) -> None:
    entries.clear()
    for name in names:
        entries.add().name = name


def _store_effects(entries: PropertyList[EffectProperties], effects: Iterable[Effect]) -> None:
    entries.clear()
    for effect in effects:
        entry = entries.add()
        entry.kind = effect.kind.upper()
        _copy(effect, entry, *get_args(EffectField))
