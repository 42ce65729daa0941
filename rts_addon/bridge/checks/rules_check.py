"""What is amiss with a scene's jobs, abilities and research. None of it stops a play."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import bpy

from ...core.base.problem import Problem
from ...core.base.spelling import name_key
from ...core.scenario.entities import UnitType
from ...core.scenario.rules import job_types
from ...core.scenario.rules.job_planner import Vector
from ...core.scenario.rules.job_tasks import planning_domain, unplannable
from ..scatter.entities import tag_holder
from ..scene.scene_scan import SceneScan, team_of
from ..storage.rule_names import job_of
from ..storage.scene_rules import SceneRules


def game_problems(scan: SceneScan) -> list[Problem]:
    book = SceneRules(scan.scene)
    firsts = {scene_unit.unit_type: scene_unit.obj for scene_unit in reversed(scan.scene_units)}
    kinds = {each: book.unit_type(each, obj.name) if each else UnitType() for each, obj in firsts.items()}
    book.research({each: [each.name] for each in kinds if each})
    found = [
        *filter(None, (planning_problem(book, key) for key in book.job_types)),
        *_of_factories(scan, book, kinds),
        *_of_hotkeys(book, [key for kind in kinds.values() for key in kind.abilities]),
        *_of_units(scan, book),
    ]
    return book.problems + found


def planning_problem(book: SceneRules, key: str) -> Problem | None:
    if not (problem := unplannable(key, book.rules.job_types)):
        return None
    fault, _, remedy = problem.fault.partition(". ")
    subject = f"Job Type {book.label('job_types', key)}"
    return Problem(subject, f"cannot be planned. {fault}", remedy or problem.remedy or "Change its needs")


def job_vector(book: SceneRules, key: str) -> Vector:
    return planning_domain(key, book.rules.job_types).usual_vector or ()


def _of_factories(scan: SceneScan, book: SceneRules, kinds: dict[Any, UnitType]) -> Iterator[Problem]:
    """A forest with one fault is one problem."""
    by_job: dict[str, list[Any]] = defaultdict(list)
    for obj in _tags(scan, "FACTORY"):
        by_job[job_of(obj.rts)].append(obj)
    keys = {
        name: book.require("job_types", name, objects[0].name, "gives") for name, objects in by_job.items()
    }
    caravans = [scene_unit.obj for scene_unit in scan.scene_units if scene_unit.obj.rts.role == "CARAVAN"]
    storing = set(map(_team_key, [*_tags(scan, "STORE"), *caravans]))
    storeless = []
    for name, key in keys.items():
        if not key or book.rules.job_types[key].result in job_types.ESCORTS or not scan.scene_units:
            continue
        recipe, first = planning_domain(key, book.rules.job_types), by_job[name][0].name
        takers = {each for each, kind in kinds.items() if kind.jobs is None or key in kind.jobs}
        teams = {
            _team_key(scene_unit.obj) for scene_unit in scan.scene_units if scene_unit.unit_type in takers
        }
        if not teams and not _leads_up(key, set(filter(None, keys.values())), book):
            yield Problem(
                first, f"gives {name}, which no unit takes", "Tick that job under a unit type's Work"
            )
        if teams and not teams & storing and _needs_store(recipe.kinds):
            storeless.append(name)
        for other in set(recipe.elsewhere.values()).difference(keys.values()):
            label = book.label("job_types", other)
            yield Problem(
                first, f"{name} needs {label} first, which nothing gives", f"Tag something as {label}"
            )
    if storeless:
        remedy = "Tag a building as a Store of its team, or a cart as its Caravan"
        yield Problem("", f"No unit that takes {' or '.join(storeless)} has a store to deliver to", remedy)


def _team_key(obj: bpy.types.Object) -> str:
    return name_key(team_of(obj))


def _tags(scan: SceneScan, role: str) -> list[Any]:
    """The objects that have the role, or lend it to scattered things."""
    return list(dict.fromkeys(map(tag_holder, scan.entities_with_role(role))))


def _needs_store(kinds: Any) -> bool:
    return any(kind.result in job_types.YIELDS or job_types.AT_STORE in kind.needs for kind in kinds.values())


def _leads_up(key: str, given: set[str], book: SceneRules) -> bool:
    """A unit does what leads up to its job, whether or not it takes that on its own."""
    return key != job_types.GATHER and any(
        key in planning_domain(job, book.rules.job_types).kinds for job in given - {key}
    )


def _of_hotkeys(book: SceneRules, in_use: list[str]) -> Iterator[Problem]:
    by_hotkey = defaultdict(list)
    for key in dict.fromkeys([*book.abilities, *in_use]):
        by_hotkey[book.rules.abilities[key].hotkey.upper()].append(book.label("abilities", key))
    for hotkey, names in by_hotkey.items():
        if hotkey and len(names) > 1:
            yield Problem("", f"{' and '.join(names)} share the hotkey {hotkey}", "Give each ability its own")


def _of_units(scan: SceneScan, book: SceneRules) -> Iterator[Problem]:
    routes = scan.routes()
    for scene_unit in scan.scene_units:
        if (curve := scene_unit.obj.rts.route) and not routes[curve]:
            fault = f"has the route {curve.name}, which is not in this scene or draws no line"
            yield Problem(scene_unit.obj.name, fault, "Choose a curve with at least two points")
    playing = {_team_key(scene_unit.obj) for scene_unit in scan.scene_units}
    for team in sorted(team for team in book.stock() if name_key(team) not in playing):
        yield Problem("", f"Team {team} has a starting stock, but no units", "Give the stock to another team")
