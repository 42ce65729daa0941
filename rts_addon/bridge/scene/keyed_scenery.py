"""Turns the keys of a scene's scenery into `Edit` orders, so that it plays along in game time.

The orders are derived anew for each scenario, and are in no take. `keyed/motion.py` picks the moments, and at
each of them the object is measured as any other is, with the playhead at that frame.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from bpy.types import Object

from ...core.base.clock import to_ticks
from ...core.editing.level_patch import Level
from ...core.navigation.geometry.level import Obstacle, Terrain
from ...core.scenario.entities import Factory, Store
from ...core.scenario.orders import Edit, LevelEdit, Order
from ..blender.caches import caches_set_aside
from ..blender.change_tracker import changes
from ..blender.hierarchy import role_of
from ..blender.members import split_id
from ..keyed.dependence import KeyedObjects
from ..keyed.motion import Motion, frame_rate, sample_motions
from ..scatter.classification import ENTITY_ROLES
from ..stage import playhead
from ..stage.render_gate import gate
from ..takes.take_edits import PLACEMENTS
from ..takes.takes import stored_time
from .scene_scan import SceneScan

TOLERANCE = 0.25  # in unit heights: how far scenery moves before the game follows
MOMENTS, MIN_MOMENTS = 128, 16  # for all objects together, and for each at the least
MAX_TERRAINS, MAX_ENDLESS_TERRAINS = 32, 8  # each rebuilds the navigation, and is exported whole

Scenery = Obstacle | Factory | Store
SceneryReader = Callable[[SceneScan], list[Scenery]]


class KeyedScenery:
    """The edits by which a scene's keyed Obstacles, sites and Landscape change during a game."""

    def __init__(self, scan: SceneScan, read: SceneryReader, id_of: Callable[[Object], str]) -> None:
        """`scan` is of the scene's first frame, and `read` gives the scenery of a scan with its ids."""
        self.orders: list[Edit] = []
        self.notes: list[str] = []  # on what the game follows only for a while
        self.is_outdated = False  # the user has changed a keyed object since
        self._scan, self._read = scan, read
        keyed = KeyedObjects(scan.scene)
        self._last_frame = max(keyed.scenery.values(), default=None)
        parts = _keyed_parts(scan, keyed.scenery) if keyed.scenery else {}
        self.objects = {obj for obj in parts if role_of(obj) != "LANDSCAPE"}
        self._ids = set(map(id_of, self.objects))
        self._has_landscape = len(self.objects) < len(parts)
        if parts and scan.scene.is_editable:
            with gate.changing(), playhead.borrowed(scan.view_layer):
                playhead.move(scan.view_layer, scan.scene.frame_start)
                with changes.ignoring():
                    self._derive(sample_motions(scan.scene, scan.view_layer, parts, keyed.reads_the_scene))

    def frame_at(self, time: float) -> float | None:
        """The frame that shows the scenery at a time of the game, or None if none of it is keyed."""
        if self._last_frame is None:
            return None
        scene = self._scan.scene
        return max(min(scene.frame_start + time * frame_rate(scene), self._last_frame), scene.frame_start)

    def controls(self, name: str) -> bool:
        """Whether the keys decide where the entity of this id is."""
        return name in self._ids or split_id(name)[0] in self._ids

    def leave_out_changes(self, old: Level, new: Level) -> None:
        """Undo in `new` what the user has changed of keyed scenery, which the orders would overwrite."""
        for section in ("obstacles", "factories", "stores", PLACEMENTS) if self._ids else ():
            for name in filter(self.controls, old[section] | new[section]):
                self.is_outdated |= new[section].get(name) != old[section].get(name)
                if name in old[section]:
                    new[section][name] = old[section][name]
                else:
                    del new[section][name]

    def covers(self, order: Order) -> bool:
        """Whether an order only changes what the keys decide, as those of an export of this scene do."""
        if not isinstance(order, Edit) or (order.edit.terrain and not self._has_landscape):
            return False
        edit = order.edit
        placed: tuple[Scenery, ...] = (*edit.obstacles, *edit.factories, *edit.stores)
        names = [*edit.remove, *(str(each.id) for each in placed)]
        rest = replace(edit, obstacles=(), factories=(), stores=(), remove=(), terrain=None)
        return bool(names or edit.terrain) and rest == LevelEdit() and all(map(self.controls, names))

    def _derive(self, motions: dict[Object, Motion]) -> None:
        tolerance, most = TOLERANCE * self._scan.unit_height, max(MOMENTS // len(motions), MIN_MOMENTS)
        moments, limits = {}, {}
        for obj, motion in motions.items():
            if obj in self.objects:
                moments[obj] = motion.moments(tolerance, most)
                limits[obj] = most if motion.is_endless else len(moments[obj])
            else:
                moments[obj] = motion.departures_and_rests(tolerance)
                limits[obj] = MAX_ENDLESS_TERRAINS if motion.is_endless else MAX_TERRAINS
        due: dict[int, list[Object]] = defaultdict(list)
        for obj, samples in moments.items():
            for sample in [0, *samples[: limits[obj]]] if samples else ():
                due[sample].append(obj)
        changed = self._measure(motions, due)
        for obj in (obj for obj in changed if len(moments[obj]) > limits[obj]):
            seconds = self._time_of(motions[obj].frames[moments[obj][limits[obj] - 1]])
            self.notes.append(f"{obj.name} keeps moving. Units heed that for the first {seconds:.0f} s only")

    def _measure(self, motions: dict[Object, Motion], due: dict[int, list[Object]]) -> list[Object]:
        """Add an order for each sample at which something differs. Returns the objects that ever do."""
        scan, frames = self._scan, next(iter(motions.values())).frames
        ground = [motion for obj, motion in motions.items() if obj not in self.objects]
        measured: dict[tuple[Object | None, bytes], Any] = {}  # by pose, to which a cycle comes back
        latest: dict[Object | None, Any] = {}  # None stands for the whole landscape
        changed: dict[Object, None] = {}
        for sample in sorted(due):
            placed: list[Scenery] = []
            removed: list[str] = []
            terrain = None
            for obj in due[sample]:
                subject = obj if obj in self.objects else None
                key = subject, b"".join(each.pose(sample) for each in ([motions[obj]] if subject else ground))
                if key not in measured:
                    playhead.move(scan.view_layer, frames[sample])
                    measured[key] = self._shapes(obj) if subject else self._terrain(sample)
                old, new = latest.get(subject), measured[key]
                latest[subject] = new
                if old is None or old == new:
                    continue
                changed[obj] = None
                if subject:
                    placed += [each for name, each in new.items() if old.get(name) != each]
                    removed += [name for name in old if name not in new]
                else:
                    terrain = new
            if placed or removed or terrain:
                self.orders.append(Edit(_level_edit(placed, removed, terrain), self._time_of(frames[sample])))
        return list(changed)

    def _shapes(self, obj: Object) -> dict[str | None, Scenery]:
        with caches_set_aside():
            return {each.id: each for each in self._read(self._scan.of_only(obj))}

    def _terrain(self, sample: int) -> Terrain:
        if not sample:
            return self._scan.terrain()[0]
        with caches_set_aside():
            scan = SceneScan(self._scan.scene, self._scan.view_layer)
            return scan.landscape.terrain() or scan.terrain()[0]

    def _time_of(self, frame: int) -> float:
        scene = self._scan.scene
        return stored_time(to_ticks((frame - scene.frame_start) / frame_rate(scene)))


def _keyed_parts(scan: SceneScan, keyed: dict[Object, float]) -> dict[Object, dict[Object, float]]:
    """The tagged objects and scatterers that have keyed parts, each with those parts' last frames."""
    tagged = (obj for obj in scan.hierarchy.tagged() if obj.rts.role in (*ENTITY_ROLES, "LANDSCAPE"))
    tops = [obj for obj in tagged if obj not in scan.scatter.replaced_by_instances]
    parts = {
        top: {member: keyed[member] for member in scan.hierarchy.members(top) if member in keyed}
        for top in (*tops, *scan.scatter.by_scatterer)
    }
    return {top: each for top, each in parts.items() if each}


def _level_edit(placed: list[Scenery], removed: Iterable[str], terrain: Terrain | None) -> LevelEdit:
    return LevelEdit(
        obstacles=tuple(each for each in placed if isinstance(each, Obstacle)),
        factories=tuple(each for each in placed if isinstance(each, Factory)),
        stores=tuple(each for each in placed if isinstance(each, Store)),
        remove=tuple(removed),
        terrain=terrain,
    )
