"""Keeps a scenario's exact values on an imported object, until the user moves or reshapes that object.

Measuring its mesh again would turn a disc into a polygon and a grid into steep banks, and 32-bit floats would
shift every unit slightly, which is enough to change how a battle ends.
"""

import json
import math
import zlib
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from bpy.types import Object

from ...core.base.arrays import Floats
from ...core.base.problem import Problem
from ...core.base.schema import Place, decode, encode
from ..blender.meshes import vertices

FORWARD = "X"  # of an imported unit
_KEY, _PLAN_KEY = "rts_imported", "rts_imported_without_z"

Record = TypeVar("Record")


@dataclass(frozen=True)
class StartPose:
    """Where a unit starts, and the direction that it faces."""

    position: Place
    heading: float


def keep(obj: Object, record: Any, rank: int = 0) -> None:
    """Store a record on the object. `rank` is its place in the scenario, which breaks ties in the game."""
    obj[_KEY] = {"form": _shape_stamp(obj), "record": json.dumps(encode(record)), "rank": rank}


def recall(obj: Object, kind: type[Record]) -> Record | None:
    """Return the stored record, or None if there is none or the object has been changed since."""
    kept = obj.get(_KEY)
    if not kept or obj.type != "MESH" or obj.parent or obj.modifiers or obj.constraints:
        return None
    if obj.data.is_editmode or kept.get("form") != _shape_stamp(obj):
        return None
    try:
        return decode(kind, json.loads(kept["record"]))
    except Problem:  # it has been given another role
        return None


def keep_members(obj: Object, scale: float, members: Floats) -> None:
    """Store an army's members, as [N, 5] x, y, heading, scale and z or NaN. Call `keep` first."""
    obj[_KEY].update({"army": _army_stamp(obj), "scale": scale, "members": members[:, :4].ravel().tolist()})
    if not np.isnan(members[:, 4]).all():
        obj[_KEY]["floors"] = members[:, 4].tolist()


def recall_members(obj: Object, scale: float) -> Floats | None:
    """Return the stored members at the object's present scale, or None if the army has been changed."""
    kept = obj.get(_KEY)
    if not kept or kept.get("army") != _army_stamp(obj) or not recall(obj, StartPose):
        return None
    poses = np.array(kept["members"], float).reshape(-1, 4) * (1, 1, 1, scale / kept["scale"])
    return np.column_stack([poses, kept.get("floors") or np.full(len(poses), np.nan)])


def mark_as_plan(route: Object) -> None:
    """Note that a route's points name no floors, though its curve lies on the highest."""
    route[_PLAN_KEY] = True


def is_plan(route: Object) -> bool:
    return _PLAN_KEY in route


def is_imported(obj: Object) -> bool:
    return _KEY in obj


def rank(obj: Object) -> float:
    return float(obj[_KEY].get("rank", math.inf)) if _KEY in obj else math.inf


def _army_stamp(obj: Object) -> str:
    """Return the army's settings as text, to tell later whether they have changed."""
    keys = ("count", "placing", "shape", "files", "spacing", "size_variation", "seed")
    return " ".join(str(getattr(obj.rts.army, key)) for key in keys)


def _shape_stamp(obj: Object) -> str:
    """Return a checksum of the object's transform and mesh."""
    placing = np.array([*obj.location, *obj.rotation_euler, *obj.rotation_quaternion, *obj.scale], "<f4")
    return (
        f"{len(obj.data.polygons)} {zlib.crc32(vertices(obj.data).tobytes(), zlib.crc32(placing.tobytes()))}"
    )
