"""Shows scenery where it stood at the current moment of a take in which the user moved it.

The scene keeps an object where the last edit left it. For any earlier moment the object is hidden, and a
throwaway copy stands in its earlier place.
"""

from bisect import bisect_right
from dataclasses import dataclass

import bpy
from mathutils import Matrix

from ...core.base.clock import DT
from ..blender.meshes import placement
from ..blender.visibility import NOTE
from ..scatter.classification import SCENERY_ROLES
from ..scene.removed_objects import parts_in_take
from ..scene.scene_scan import SceneScan
from ..stage import stage
from ..takes.take_edits import Placements
from .models import PropModels


@dataclass(frozen=True)
class _Copy:
    root: bpy.types.Object
    offset: Matrix  # of the root, in the space of the object that it copies


class MovedScenery:
    """The copies of moved, added and removed scenery in a running preview."""

    def __init__(self, collection: bpy.types.Collection) -> None:
        self._models = PropModels(collection, stage.mark_throwaway)
        self._placements: Placements = {}
        self._copies: dict[int, _Copy] = {}  # by the original's session_uid
        self.hidden: set[int] = set()  # the originals' session_uids

    def set_placements(self, placements: Placements) -> None:
        """Set each object's places over time. Call it again after each edit of the scene."""
        self._placements = placements

    def show(
        self, time: float, scan: SceneScan, view_layer: bpy.types.ViewLayer, out_of_sight: set[int]
    ) -> None:
        """`out_of_sight` has the session_uids of the Job Factories that are emptied, or not yet built."""
        hidden: set[int] = set()
        wanted: dict[int, Matrix] = {}
        for obj, track in self._placements.items():
            matrix = track[bisect_right(track, time + DT / 2, key=lambda entry: entry[0]) - 1][1]
            if matrix == placement(obj) and any(map(scan.visibility.shows, scan.hierarchy.members(obj))):
                continue
            hidden.add(uid := obj.session_uid)
            stage.hide(view_layer, scan.hierarchy.members(obj))
            if matrix and uid not in out_of_sight:
                self._copies[uid] = self._copies.get(uid) or self._copy(scan, obj)
                wanted[uid] = matrix
        for uid, copy in self._copies.items():
            matrix = wanted[uid] @ copy.offset if uid in wanted else Matrix.Scale(0, 4)
            copy.root.matrix_basis = matrix
        if back := self.hidden - hidden - out_of_sight:
            tops = (obj for obj in scan.hierarchy.objects if obj.session_uid in back)
            stage.unhide(view_layer, (member for obj in tops for member in scan.hierarchy.members(obj)))
        self.hidden = hidden

    def _copy(self, scan: SceneScan, obj: bpy.types.Object) -> _Copy:
        matrix = obj.matrix_world
        root = self._models.copy_parts(parts_in_take(scan, obj), matrix.translation)
        return _Copy(root, matrix.inverted_safe() @ Matrix.Translation(matrix.translation))


def keep_if_deleted(scan: SceneScan, view_layer: bpy.types.ViewLayer) -> None:
    """Give the tagged scenery a user, so that a take can still show a piece that is deleted during play."""
    tops = (obj for role in SCENERY_ROLES for obj in scan.with_role(role))
    view_layer[NOTE]["scenery"] = [{"object": each} for top in tops for each in scan.hierarchy.members(top)]
