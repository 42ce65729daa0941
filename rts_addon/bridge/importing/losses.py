"""Reports what an import could not carry over, by reading the new scene back and comparing the scenarios."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...core.base.known_names import label_of
from ...core.base.schema import encode
from ...core.scenario.buildings import DEFAULT_SIZE
from ...core.scenario.entities import Unit
from ...core.scenario.rule_registry import Rules
from ...core.scenario.rules import job_types
from ...core.scenario.rules.stats import UNIT_STATS
from ...core.scenario.scenario import Scenario
from ..storage.rule_names import key_of
from .buildings import as_authored
from .scene_names import SceneNames, types_to_come
from .unit_types import UnitVariant

NAMES_LISTED = 3
NEAR = 1e-3  # what a panel's few digits round away is no loss
# A scene spells the values of these its own way.
_RULE_KEYS = ("job", "abilities", "offers", "children", "unlocks", "hotkey")


def some(names: Sequence[str]) -> str:
    """Return the first few names, and the count of the rest."""
    more = len(names) - NAMES_LISTED
    return ", ".join(names[:NAMES_LISTED]) + (f" and {more} more" if more > 0 else "")


def of_orders(given: Scenario, found: Scenario) -> Iterator[str]:
    """Yield a note for each way in which the take differs from the given orders."""
    if skipped := len(given.orders) - len(found.orders):
        yield f"Orders that name what the scene does not have, or change nothing, are skipped: {skipped}"
    if not math.isclose(given.duration, found.duration, rel_tol=NEAR):
        yield f"A take outlasts its last order, so it lasts {found.duration:g} s and not {given.duration:g} s"


def of_level(given: Scenario, found: Scenario, names: SceneNames) -> Iterator[str]:
    """Yield a note for each difference."""
    pairs = (*names.ids.items(), *names.building_types.items())
    if renamed := [f"{old} is {new}" for old, new in pairs if old != new]:
        yield f"Blender has other names for some ids, which were taken or too long: {some(renamed)}"
    if split := [old or "Unit" for old, new in names.unit_types.items() if len(new) > 1]:
        yield f"Units with figures of their own got unit types of their own: {some(split)}"
    if given.jitter:
        yield "The units stand where the jitter put them, and another seed will not move them"
    ours, theirs = _plain(given, names), _plain(found, SceneNames())
    owners = defaultdict(list)
    for (noun, name), record in ours.items():
        for key in dict.fromkeys(_differences(record, theirs.get((noun, name)), "")):
            owners[noun, key].append(name)
    for (noun, key), whose in owners.items():
        what = f"{key} of {noun}" if key else noun
        yield f"Not carried over exactly: {what} {some(whose)}"


def _plain(scenario: Scenario, renamed: SceneNames) -> dict[tuple[str, str], Any]:
    """Return every record as JSON values with the defaults filled in, by noun and name."""
    rules, kinds = Rules().extend(scenario), dict[UnitVariant, Any]()
    names = renamed.ids
    found: dict[tuple[str, str], Any] = {
        ("the", key): encode(getattr(scenario, key))
        for key in ("seed", "movement", "navigation", "perception", "alliances", "neutral")
    }
    found["the", "stock"] = {team: stock for team, stock in scenario.stock.items() if stock}
    for unit in scenario.units:
        if (variant := UnitVariant.of(unit, rules)) not in kinds:
            kinds[variant] = _plain_type(variant, rules)
        found["unit", names.get(unit.id, unit.id)] = kinds[variant] | _plain_unit(unit)
    for site in scenario.factories:
        resource = site.resource or rules.job_types[site.job].resource
        found["Job Factory", names.get(site.id, site.id)] = encode(replace(site, id="", resource=resource))
    for store in scenario.stores:
        found["store", names.get(store.id, store.id)] = encode(replace(store, id=""))
    for noun, kind in (("job type", "job_types"), ("ability", "abilities"), ("formation", "formations")):
        for key, rule in getattr(scenario, kind).items():
            found[noun, key_of(key)] = encode(rule) | {"label": label_of(key, rule)}
    for key, topic in scenario.research.items():
        upgrades = tuple(replace(each, unit_types=("",) * bool(each.unit_types)) for each in topic.upgrades)
        topic = replace(renamed.record("research", key, topic), label=label_of(key, topic), upgrades=upgrades)
        found["topic", key_of(key)] = encode(topic)
    return found | dict(_plain_skirmish(scenario, rules, renamed))


def _plain_skirmish(
    scenario: Scenario, rules: Rules, names: SceneNames
) -> Iterator[tuple[tuple[str, str], Any]]:
    """Yield the same for all that has to do with buildings, spawning and triggers."""
    for name in types_to_come(scenario)["unit_types"].keys() | scenario.unit_types.keys() - {
        u.type for u in scenario.units
    }:
        yield (
            ("unit type", names.rename("unit_types", name)),
            _plain_type(UnitVariant.plain(name, rules), rules),
        )
    kinds = {
        name: replace(kind, size=None if kind.outlines else kind.size or DEFAULT_SIZE)
        for name, kind in scenario.building_types.items()
    }
    untyped = names.unit_types.get(None, [None])[0]
    sections: dict[tuple[str, str], Mapping[str, Any]] = {
        ("building", "buildings"): {each.id: as_authored(each, rules) for each in scenario.buildings},
        ("building type", "building_types"): kinds,
        ("spawn point", "spawn_points"): {each.id: each for each in scenario.spawn_points},
        ("trigger", "triggers"): scenario.triggers,
    }
    for (noun, section), records in sections.items():
        for name, record in records.items():
            plain = encode(names.record(section, name, record))
            if section == "spawn_points" and record.waves:
                plain.setdefault("type", untyped)
            yield (noun, names.rename(section, name)), plain


def _plain_unit(unit: Unit) -> dict[str, Any]:
    own = {"team": unit.team, "route": encode(unit.route), "health_share": unit.health_share or 1}
    return own | ({"stance": unit.stance} if unit.stance else {})


def _plain_type(variant: UnitVariant, rules: Rules) -> dict[str, Any]:
    kind = variant.kind(rules)
    plain, states = encode(replace(kind, scale=1)), kind.all_states()  # a scene's scale is its model's height
    for name, clip in plain["clips"].items():
        for choice in (clip, *clip["variants"]):
            choice.pop("action", None)  # a stand-in has actions of its own
            is_gait = states[name].playback == "gait"
            choice["speed"] = choice.get("speed", 0) * variant.scale if is_gait else 0.0
    if not kind.range:
        plain |= {name: stat.default for name, stat in UNIT_STATS.items() if stat.section == "ranged"}
        plain["fires_on_the_move"] = False
    work = (key for key, job in rules.job_types.items() if job.result not in job_types.ESCORTS)
    jobs = {key_of(job): True for job in work if kind.jobs is None or job in kind.jobs}
    return plain | {
        "jobs": jobs,
        "states": encode(states),
        "transitions": encode(kind.all_transitions(states)),
    }


def _differences(ours: Any, theirs: Any, key: str) -> Iterator[str]:
    """Yield the dotted keys under which two JSON values differ, without list indices."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        for name in ours | theirs:
            step = "*" if key in ("clips", "states") else name
            yield from _differences(ours.get(name), theirs.get(name), f"{key}.{step}" if key else step)
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        for pair in zip(ours, theirs, strict=True):
            yield from _differences(*pair, key)
    elif isinstance(ours, float) and isinstance(theirs, int | float):
        if not math.isclose(ours, theirs, rel_tol=NEAR, abs_tol=NEAR / 10):
            yield key
    elif ours != theirs and not (
        key in _RULE_KEYS and isinstance(ours, str) and key_of(ours) == key_of(theirs or "")
    ):
        yield key
