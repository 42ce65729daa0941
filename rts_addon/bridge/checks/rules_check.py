"""Finds the problems of a scene's jobs, abilities and research. None of them stops a play."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import bpy

from ...core.base.problem import Problem
from ...core.base.spelling import name_key
from ...core.scenario.entities import UnitType
from ...core.scenario.rules import job_types
from ...core.scenario.rules.job_planner import Vector
from ...core.scenario.rules.job_tasks import planning_domain, unplannable
from ..blender.hierarchy import settings_holder
from ..scatter.entities import tag_holder
from ..scene.order_check import playing_teams
from ..scene.scene_scan import SceneScan, team_of
from ..storage.rule_names import job_of
from ..storage.scene_rules import SceneRules
from .skirmish_check import skirmish_problems


def game_problems(scan: SceneScan) -> list[Problem]:
    scene_rules = SceneRules(scan.scene)
    first_units = {scene_unit.unit_type: scene_unit.obj for scene_unit in reversed(scan.units_and_models)}
    kinds = {
        each: scene_rules.unit_type(each, obj.name) if each else UnitType()
        for each, obj in first_units.items()
    }
    scene_rules.research(
        {each: [each.name] for each in kinds if each}, {obj: [obj.name] for obj in scan.building_types}
    )
    found = [
        *filter(None, (planning_problem(scene_rules, key) for key in scene_rules.job_types)),
        *_factory_problems(scan, scene_rules, kinds),
        *_hotkey_problems(scene_rules, [key for kind in kinds.values() for key in kind.abilities]),
        *_unit_problems(scan, scene_rules),
        *skirmish_problems(scan, scene_rules),
    ]
    return scene_rules.problems + found


def planning_problem(scene_rules: SceneRules, key: str) -> Problem | None:
    if not (problem := unplannable(key, scene_rules.rules.job_types)):
        return None
    fault, _, remedy = problem.fault.partition(". ")
    subject = f"Job Type {scene_rules.label('job_types', key)}"
    return Problem(subject, f"cannot be planned. {fault}", remedy or problem.remedy or "Change its needs")


def job_vector(scene_rules: SceneRules, key: str) -> Vector:
    return planning_domain(key, scene_rules.rules.job_types).usual_vector or ()


def _factory_problems(
    scan: SceneScan, scene_rules: SceneRules, kinds: dict[Any, UnitType]
) -> Iterator[Problem]:
    """Yield the problems of the Job Factories, once for each job, so that a forest gives only one."""
    by_job: dict[str, list[Any]] = defaultdict(list)
    for obj in _tag_holders(scan, "FACTORY"):
        by_job[job_of(obj.rts)].append(obj)
    keys = {
        name: scene_rules.require("job_types", name, objects[0].name, "gives")
        for name, objects in by_job.items()
    }
    caravans = [scene_unit.obj for scene_unit in scan.scene_units if scene_unit.obj.rts.role == "CARAVAN"]
    halls = [obj for obj in scan.with_role("BUILDING") if settings_holder(obj).rts.store]
    storing = set(map(_team_key, [*_tag_holders(scan, "STORE"), *caravans, *halls]))
    can_place_a_store = any(obj.rts.store for obj in scan.building_types)
    storeless = []
    for name, key in keys.items():
        if (
            not key
            or scene_rules.rules.job_types[key].result in job_types.ESCORTS
            or not scan.units_and_models
        ):
            continue
        domain, first = planning_domain(key, scene_rules.rules.job_types), by_job[name][0].name
        takers = {each for each, kind in kinds.items() if kind.jobs is None or key in kind.jobs}
        teams = {
            _team_key(scene_unit.obj)
            for scene_unit in scan.units_and_models
            if scene_unit.unit_type in takers
        }
        if not teams and not _is_prerequisite(key, set(filter(None, keys.values())), scene_rules):
            yield Problem(
                first, f"gives {name}, which no unit takes", "Tick that job under a unit type's Work"
            )
        if teams and not (teams & storing or can_place_a_store) and _needs_store(domain.kinds):
            storeless.append(name)
        for other in set(domain.elsewhere.values()).difference(keys.values()):
            label = scene_rules.label("job_types", other)
            yield Problem(
                first, f"{name} needs {label} first, which nothing gives", f"Tag something as {label}"
            )
    if storeless:
        remedy = "Tag a building as a Store of its team, or a cart as its Caravan"
        yield Problem("", f"No unit that takes {' or '.join(storeless)} has a store to deliver to", remedy)


def _team_key(obj: bpy.types.Object) -> str:
    return name_key(team_of(obj))


def _tag_holders(scan: SceneScan, role: str) -> list[bpy.types.Object]:
    """Return the objects that have the role, or whose tag gives it to scattered entities."""
    return list(dict.fromkeys(map(tag_holder, scan.entities_with_role(role))))


def _needs_store(kinds: Mapping[str, job_types.JobType]) -> bool:
    return any(kind.result in job_types.YIELDS or job_types.AT_STORE in kind.needs for kind in kinds.values())


def _is_prerequisite(key: str, given: set[str], scene_rules: SceneRules) -> bool:
    """Whether the job is a step of another given job. A unit does those even if it does not take them."""
    return key != job_types.GATHER and any(
        key in planning_domain(job, scene_rules.rules.job_types).kinds for job in given - {key}
    )


def _hotkey_problems(scene_rules: SceneRules, in_use: list[str]) -> Iterator[Problem]:
    by_hotkey = defaultdict(list)
    for key in dict.fromkeys([*scene_rules.abilities, *in_use]):
        by_hotkey[scene_rules.rules.abilities[key].hotkey.upper()].append(scene_rules.label("abilities", key))
    for hotkey, names in by_hotkey.items():
        if hotkey and len(names) > 1:
            yield Problem("", f"{' and '.join(names)} share the hotkey {hotkey}", "Give each ability its own")


def _unit_problems(scan: SceneScan, scene_rules: SceneRules) -> Iterator[Problem]:
    routes = scan.routes()
    for scene_unit in scan.scene_units:
        if (curve := scene_unit.obj.rts.route) and not routes[curve]:
            fault = f"has the route {curve.name}, which is not in this scene or draws no line"
            yield Problem(scene_unit.obj.name, fault, "Choose a curve with at least two points")
    for team in sorted(team for team in scene_rules.stock() if name_key(team) not in playing_teams(scan)):
        yield Problem("", f"Team {team} has a starting stock, but no units", "Give the stock to another team")
