"""Chooses the level of detail: which units are shown as real rigs, and which as instances."""

import zlib
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Mesh, Object

from ...core.base.arrays import Bools, Floats, Ints
from ...core.base.problem import Problem
from ..blender.hierarchy import Part
from ..blender.meshes import SHAPED_TYPES, read_all, vertices
from ..scene.scene_scan import SceneScan
from ..scene.scene_unit import SceneUnit
from .pose_cache import require_light_enough

USUAL_BUDGET = 12
MOST_RIGS = 1000  # that armies can be made to show
MOST_PLACED = 150  # up to so many units that were placed by hand are all real rigs
MOST_COPIES = 60  # trained or spawned units that are real rigs at one time, before some become instances
FEWEST_ALIKE = 20  # beyond that, so many of them have to look alike to be worth a pose cache
HYSTERESIS = 0.9  # a unit that has a rig counts as so much nearer
OFF_AXIS_PENALTY = (
    3.0  # and one at right angles to the line of sight as further, by so many times its distance
)
SAMPLE_STEP = 61  # a prime, so that a sample does not keep to a few files of an army

UnitGroups = list[tuple[int, ...]]  # the indices of the scene units that look alike


class Viewer(NamedTuple):
    """The position and the view direction from which detail is judged."""

    position: Any  # 3 numbers each
    direction: Any


def viewer_of(camera: Object | None) -> Viewer:
    matrix = np.array(camera.matrix_world if camera else np.eye(4))
    return Viewer(matrix[:3, 3], -matrix[:3, 2])


def instanced_groups(
    scene_units: Sequence[SceneUnit], clip_tables: Sequence[Hashable], mode: str, budget: int
) -> UnitGroups:
    """Return the groups that are instanced and share the rig budget. All other units are real rigs."""
    _require_few_rigs(scene_units, mode)
    armies: UnitGroups = [(index,) for index, scene_unit in enumerate(scene_units) if scene_unit.army]
    placed = {index: scene_unit for index, scene_unit in enumerate(scene_units) if not scene_unit.army}
    if mode == "INSTANCES":
        return armies + _alike(placed, clip_tables)
    if mode == "RIGS":
        return []
    crowds = _alike(placed, clip_tables) if len(placed) > MOST_PLACED else []
    crowds = [crowd for crowd in crowds if len(crowd) >= FEWEST_ALIKE]
    return armies + crowds if crowds or _spawned(scene_units) > budget else []


def instanced_armies(scan: SceneScan) -> list[SceneUnit]:
    """Return the scene's armies if its detail settings show them as instances, and otherwise none."""
    detail, scene_units = scan.scene.rts.detail, scan.scene_units
    if detail.mode == "INSTANCES" or (detail.mode == "AUTO" and _spawned(scene_units) > detail.budget):
        return [scene_unit for scene_unit in scene_units if scene_unit.army]
    return []


def detail_problems(scan: SceneScan) -> Iterator[Problem]:
    """Yield the detail problems that would stop a play, as far as they show without sampling."""
    checks = [partial(_require_few_rigs, scan.scene_units, scan.scene.rts.detail.mode)]
    checks += [partial(require_light_enough, army, scan.depsgraph) for army in instanced_armies(scan)]
    for check in checks:
        try:
            check()
        except Problem as problem:
            yield problem


def _require_few_rigs(scene_units: Sequence[SceneUnit], mode: str) -> None:
    if mode == "RIGS" and (count := _spawned(scene_units)) > MOST_RIGS:
        fault = f"the armies have {count:,} units, and at most {MOST_RIGS:,} can be shown as Rigs"
        raise Problem(
            "Detail", fault, "Set Show As to Automatic and raise the Rig Budget, or lower the Counts"
        )


def rig_priority(
    position: Floats, viewer: Viewer, eligible: Bools, selected: Bools, held: Ints, budget: int
) -> Ints:
    """Return the rows that should be real rigs, the most important first. `held` are those that are.

    A selection that is larger than the budget gets half of it, or it would starve what is right in front.
    """
    is_held = np.zeros(len(position), bool)
    is_held[held] = True
    nearest = partial(_nearest, position, viewer, is_held)
    chosen = eligible & selected
    first = nearest(chosen, budget if np.count_nonzero(chosen) <= budget else budget // 2)
    others = eligible.copy()
    others[first] = False
    return np.concatenate([first, nearest(others, budget - len(first))])


def _nearest(position: Floats, viewer: Viewer, is_held: Bools, among: Bools, count: int) -> Ints:
    """Return the rows of a mask that count as nearest, in order.

    The nearest of a sample give a box round the viewer, outside of which no unit has to be measured.
    """
    sample = SAMPLE_STEP * among[::SAMPLE_STEP].nonzero()[0]
    if len(sample) > count:
        reach = np.partition(_remoteness(position, viewer, sample), count)[count] / HYSTERESIS
        for axis in (0, 1):
            among = among & (np.abs(position[:, axis] - viewer.position[axis]) <= reach)
    rows = among.nonzero()[0]
    distance = _remoteness(position, viewer, rows)
    distance[is_held[rows]] *= HYSTERESIS
    best = np.argpartition(distance, count)[:count] if len(rows) > count else np.arange(len(rows))
    return rows[best[np.argsort(distance[best], kind="stable")]]


def _remoteness(position: Floats, viewer: Viewer, rows: Ints) -> Floats:
    """Return the units' distances from the viewer, with the penalty for being off the line of sight."""
    places = position.take(rows, axis=0).T
    offset = np.subtract(places, np.reshape(viewer.position, (3, 1)), order="C")  # long rows are quicker
    distance = np.sqrt(np.einsum("ij,ij->j", offset, offset))
    ahead = (viewer.direction / np.linalg.norm(viewer.direction)) @ offset
    return distance + OFF_AXIS_PENALTY * (distance - ahead)


def _spawned(scene_units: Sequence[SceneUnit]) -> int:
    return sum(scene_unit.army.count for scene_unit in scene_units if scene_unit.army)


def _alike(scene_units: Mapping[int, SceneUnit], clip_tables: Sequence[Hashable]) -> UnitGroups:
    """Group the scene units that share their clips and look the same."""
    shapes: dict[Mesh, int] = {}  # by mesh: a digest, since Duplicate gives each unit a mesh of its own
    groups: dict[Hashable, list[int]] = {}
    for index, scene_unit in scene_units.items():
        into_unit = (
            np.array(scene_unit.size.frame(scene_unit.unit_type).inverted())[:3] / scene_unit.size.height
        )
        appearance = tuple(_appearance(part, into_unit, shapes) for part in scene_unit.parts)
        groups.setdefault((clip_tables[index], appearance), []).append(index)
    return list(map(tuple, groups.values()))


def _appearance(part: Part, into_unit: Floats, shapes: dict[Mesh, int]) -> Hashable:
    obj = part.obj
    if obj.type == "MESH" and obj.data not in shapes:
        shapes[obj.data] = _digest(obj.data)
    place = into_unit @ np.array(part.matrix) if part.is_root else np.array(obj.matrix_basis)[:3]
    scale = np.linalg.norm(place[:, :3]) or 1
    return (
        (part.shown, part.rendered, shapes.get(obj.data, obj.data if obj.type in SHAPED_TYPES else None)),
        (*(place / (scale, scale, scale, 1)).round(3).flat, f"{scale:.3g}"),
        tuple(slot.material for slot in obj.material_slots),
        tuple(modifier.type for modifier in obj.modifiers if modifier.show_viewport),
        obj.color[:],
    )


def _digest(mesh: Mesh) -> int:
    """Return a checksum of what tells variants of a model apart: shape, UVs, colours and shape keys."""
    keys = mesh.shape_keys.key_blocks if mesh.shape_keys else ()
    arrays = [vertices(mesh), np.array([key.value for key in keys])]
    for layer, field, width in (
        (mesh.uv_layers.active, "uv", 2),
        (mesh.color_attributes.active_color, "color", 4),
    ):
        arrays += [read_all(layer.data, field, np.float32, width)] if layer else []
    return zlib.crc32(b"".join(array.tobytes() for array in arrays))
