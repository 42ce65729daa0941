"""Points the constraints, parents and drivers that target a unit at its proxy, or at an army's first."""

from collections.abc import Callable

import bpy
import numpy as np
from bpy.types import ID, Scene

from ..armies.roster import Roster
from ..stage.followers import find_followers, follow
from ..stage.stage import TemporaryData
from .unit_proxy import UnitProxy

CANNOT_FOLLOW = "is linked, so it follows its unit only in a bake. Give it a library override"
# Followers that need a unit's place even when it is an instance or dead. A material, for one, does without.
_PLACED = (bpy.types.Object, bpy.types.Camera, bpy.types.Light)


class ProxyFollowers:
    """Keeps track of the units that something follows, and gives the instances among them an anchor."""

    def __init__(self, roster: Roster, notify: Callable[[str], None]) -> None:
        self._roster, self._notify = roster, notify
        self.rows: set[int] = set()  # of the units whose place is needed
        self.anchors: dict[int, UnitProxy] = {}  # by row: unseen rigs of instanced units that are followed
        self._anchor_looks: dict[int, int] = {}  # by row
        self._left_behind: set[ID] = set()  # the linked followers that the user has been told of

    def retarget(self, scene: Scene, own_rigs: dict[int, UnitProxy], ids: list[str]) -> None:
        """The followers have to point at the originals. Nothing follows a copy, which has no original."""
        roster = self._roster
        looks, rows = np.unique(roster.table.scene_unit, return_index=True)
        first_rows = dict(zip(looks.tolist(), rows.tolist(), strict=True))
        parts = {
            part.obj: (first_rows[look], number)
            for look, scene_unit in roster.scene_units.items()
            if look in first_rows and not roster.looks[look].copies_for
            for number, part in enumerate(scene_unit.parts)
            if not part.instanced
        }
        own = {row: own_rigs[row].puppet for row in first_rows.values() if row in own_rigs}
        originals = {own[row].objects[number]: obj for obj, (row, number) in parts.items() if row in own}
        # Nothing shows the original of a unit's part, but the scene may look through it.
        ignored = parts.keys() - {scene.camera, *(marker.camera for marker in scene.timeline_markers)}
        ignored |= {obj.data for copy, obj in originals.items() if copy.data != obj.data}
        found = find_followers(scene, set(parts), set(originals), ignored)
        for block in [block for block in found if block.library]:  # it cannot point at anything local
            del found[block]
            if block not in self._left_behind:
                self._left_behind.add(block)
                self._notify(f"{block.name} {CANNOT_FOLLOW}")
        self.rows = {
            parts[originals.get(target, target)][0]
            for block, targets in found.items()
            for target in targets
            if isinstance(block, _PLACED)
        }
        self._set_anchors(self.rows - own.keys(), ids)
        own |= {row: anchor.puppet for row, anchor in self.anchors.items()}
        proxies = {obj: own[row].objects[number] for obj, (row, number) in parts.items() if row in own}
        for block in found:
            follow(block, proxies, originals)

    def _set_anchors(self, rows: set[int], ids: list[str]) -> None:
        """An instance is no object. So give each of these a rig in no scene, which only its followers see."""
        table = self._roster.table
        looks = {row: int(table.scene_unit[row]) for row in rows}
        stale = self._anchor_looks.items() - looks.items()
        TemporaryData(block for row, _ in stale for block in self.anchors.pop(row).made).remove_all()
        self._anchor_looks = looks
        for row in rows - self.anchors.keys():
            unseen = bpy.data.collections.new(ids[row])
            self.anchors[row] = UnitProxy(
                ids[row], self._roster.scene_units[looks[row]], table.size[row], unseen
            )
            self.anchors[row].made.mark(unseen)
