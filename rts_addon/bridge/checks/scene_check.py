"""Collects the problems that are listed before Play. Only a few, such as a lack of units, stop a play."""

from collections.abc import Iterator

from bpy.types import Object, Scene

from ...core.base.problem import Problem
from ..armies.level_of_detail import detail_problems
from ..scatter.node_users import NodeUsers
from ..scene.army_spawner import army_problems
from ..scene.order_check import faults
from ..scene.scene_scan import SceneScan
from ..takes.takes import FILE_FORMAT, current_take
from .appearance_check import army_appearance_problems
from .reach_check import reach_problems
from .rig_check import rig_problems
from .rules_check import game_problems
from .scatter_check import scatter_problems

LEVEL = "Level"
NO_UNITS = Problem("", "There are no units", "Select a character and tag it as a Unit")
LINKED_SCENE = Problem(
    "",
    "This scene is linked from a library, so it cannot hold a play or a take",
    "Make it local in the Outliner, or link its collections into a scene of this file",
)


def is_linked(scene: Scene) -> bool:
    """Whether it belongs to a library, also by way of an override, to which no collection can be added."""
    return bool(scene.library or scene.override_library)


def find_problems(scan: SceneScan) -> dict[str, list[Problem]]:
    """Return the scene's problems by heading. Where one object is at fault, its name is the subject."""
    by_type = {scene_unit.unit_type: scene_unit for scene_unit in reversed(scan.units_and_models)}
    return {
        LEVEL: list(_level_problems(scan)),
        "Armies": [*army_problems(scan), *detail_problems(scan), *army_appearance_problems(scan)],
        "Animation": [problem for scene_unit in by_type.values() for problem in rig_problems(scene_unit)],
        "Rules": list(game_problems(scan)),
        "Take": list(_take_problems(scan)),
    }


def _level_problems(scan: SceneScan) -> Iterator[Problem]:
    if scan.scene.rts.file_format > FILE_FORMAT:
        yield Problem(
            "", "This scene comes from a newer RTS Preview, so parts may not play", "Update the add-on"
        )
    if not scan.units_and_models:
        yield NO_UNITS
        return
    if not scan.has_landscape:
        yield _no_landscape(scan)
    caravans = [
        scene_unit.obj.name for scene_unit in scan.scene_units if scene_unit.obj.rts.role == "CARAVAN"
    ]
    for name in caravans[1:]:
        yield Problem(name, f"the navigation mesh follows only {caravans[0]}", "Keep one Caravan")
    yield from reach_problems(scan)
    yield from scatter_problems(scan)
    in_nodes = NodeUsers(scan.scatter.batches)
    for obj in scan.hidden:
        if obj not in scan.models and obj not in scan.scatter.templates:
            yield _hidden_problem(obj, in_nodes)


def _no_landscape(scan: SceneScan) -> Problem:
    """Return the problem of a scene without landscape. A click on a scattered tree tags its ground."""
    scatter = scan.scatter
    if ground := next(
        (obj for obj in scatter.batches if obj in scatter.replaced_by_instances and scatter.has_faces(obj)),
        None,
    ):
        remedy = "If it is the ground, tag it as Landscape, and what grows on it under Tags > Scattered"
        return Problem(ground.name, "is not the landscape, and there is none", remedy)
    return Problem("", "There is no landscape, so the ground is flat", "Tag the ground as Landscape")


def _hidden_problem(obj: Object, in_nodes: NodeUsers) -> Problem:
    if user := in_nodes.first_of(obj):
        fault = f"takes no part, since the nodes of {user.name} make no instances of it that count"
        return Problem(obj.name, fault, "Leave out Realize Instances, or clear its role")
    return Problem(obj.name, "is hidden, so it takes no part", "Unhide it, or clear its role")


def _take_problems(scan: SceneScan) -> Iterator[Problem]:
    take = current_take(scan.scene)
    by_order = faults(scan, take).values() if take else ()
    return iter({str(problem): problem for problems in by_order for problem in problems}.values())
