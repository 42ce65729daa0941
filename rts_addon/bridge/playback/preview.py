"""`Preview`, the base class of the two things that play in the viewport: a game and an audition.

A preview runs a `World` that was built from the scene, shows it on a `StagedScene`, and takes in what the
user edits meanwhile, through an `EditWatcher`. Orders, takes and seeking belong to `GamePreview` alone.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable

from bpy.types import Object, ViewLayer

from ...core.editing.level_history import EditStep
from ...core.render_state import RenderState
from ...core.world import World
from ..armies.level_of_detail import detail_problems
from ..blender.members import Members
from ..checks.scene_check import LINKED_SCENE, is_linked
from ..props.props import Props
from ..protocols import TakeProperties
from ..rig.size import RADIUS_PER_HEIGHT
from ..scene.army_spawner import MemberTable
from ..scene.scenario_builder import ScenarioBuilder
from ..scene.scene_scan import SceneScan
from ..stage import stage
from ..takes.id_references import SceneIds
from .edit_watcher import EditWatcher
from .object_index import ObjectIndex
from .staged_scene import StagedScene
from .unit_proxies import UnitProxies


class Preview(ABC):
    """A world that plays in a Blender scene.

    It holds Blender's objects, so it has to end before an undo or a load. `stage.sweep` cleans up after it.
    """

    # A subclass creates these once it has a world.
    staged: StagedScene
    _watcher: EditWatcher
    render_state: RenderState  # what `show` last showed

    def __init__(self, scan: SceneScan, view_layer: ViewLayer, take: TakeProperties | None) -> None:
        self.scene, self._view_layer_address = scan.scene, view_layer.as_pointer()
        if is_linked(self.scene):
            raise LINKED_SCENE
        for problem in detail_problems(scan):
            raise problem
        self._builder = ScenarioBuilder(scan, take)
        self._objects = ObjectIndex(self.scene, self._builder)
        self._lower: Callable[[ViewLayer], None] | None = None  # while the stage is lifted

    @property
    @abstractmethod
    def world(self) -> World:
        """A seek replaces it, so nothing may keep it."""

    @abstractmethod
    def advance(self, ticks: int) -> None:
        """Play on by this many ticks, without showing them."""

    @abstractmethod
    def show(self, lag: float = 0.0) -> None:
        """Pose the proxies as they were `lag` ticks ago, from 0 to 1."""

    @abstractmethod
    def _apply_edit(self, step: EditStep) -> None:
        """Give one edit of the scene to the world."""

    def take_in_edits(self, hold_new: bool = False) -> bool:
        """Turn what the user has changed in the scene into an order. Returns False if nothing has changed.

        With `hold_new`, a unit that has been added does not come into play yet.
        """
        self.lower_stage()
        return self._watcher.poll(
            self._builder, self.staged, self.view_layer, self.world.tick, self._apply_edit, hold_new
        )

    def lift_stage(self) -> None:
        """Show the scene as authored, for Blender to autosave. An order, a step or a seek ends that too."""
        self._lower = stage.lift(self.view_layer)

    def lower_stage(self) -> None:
        lower, self._lower = self._lower, None
        if lower:
            lower(self.view_layer)

    @property
    def view_layer(self) -> ViewLayer:
        """Looked up each time: a held view layer that the user deletes would crash Blender."""
        for view_layer in self.scene.view_layers:
            if view_layer.as_pointer() == self._view_layer_address:
                return view_layer
        raise ReferenceError("the view layer has been removed")

    @property
    def proxies(self) -> UnitProxies:
        return self.staged.proxies

    @property
    def props(self) -> Props:
        return self.staged.props

    @property
    def unit_height(self) -> float:
        """The height of a typical unit, which gives the scene's scale."""
        return self.props.scan.unit_height

    @property
    def least_radius(self) -> float:
        units = self.world.units
        radii = units.radius[units.solid]
        return float(radii.min()) if len(radii) else RADIUS_PER_HEIGHT * self.unit_height

    @property
    def id_by_uid(self) -> dict[int, str]:
        """The entity id of each tagged object, by the object's session_uid."""
        return self._builder.id_by_uid

    @property
    def member_table(self) -> MemberTable:
        return self.staged.roster.table

    @property
    def stored_ids(self) -> SceneIds:
        """Resolves the references that orders store to ids of this play."""
        return self._builder.stored_ids

    @property
    def members(self) -> Members:
        return self._builder.members

    def objects_by_id(self) -> dict[str, Object]:
        return self._objects.by_id()

    def objects_by_uid(self) -> dict[int, Object]:
        return self._objects.by_uid()

    def object_of(self, row: int) -> Object | None:
        """Return the tagged object of a unit or a building, or its model if it has none of its own."""
        return self.staged.object_of(self.world, row, self.objects_by_id())
