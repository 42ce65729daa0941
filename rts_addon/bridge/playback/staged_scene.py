"""Replaces the authored objects by temporary ones for the length of a preview, and poses those."""

from collections.abc import Callable, Iterable

import numpy as np
from bpy.types import Object, ViewLayer

from ...core.base.arrays import Bools
from ...core.render_state import RenderState
from ...core.world import World
from ..armies.roster import Roster
from ..blender.hierarchy import BAKED
from ..props.building_models import BuildingModels
from ..props.moved_scenery import MovedScenery, keep_if_deleted
from ..props.placed_buildings import PlacedBuildings
from ..props.props import Props
from ..scatter.depsgraph_walk import has_nodes
from ..scene.scenario_builder import ScenarioBuilder
from ..scene.scene_scan import SceneScan
from ..scene.scene_unit import SceneUnit
from ..stage import stage
from ..stage.instancers import fill_in_instances
from .proxy_signature import ProxySignature
from .unit_proxies import DetailSetting, UnitProxies


class StagedScene:
    """All that a preview puts on the stage: the units' proxies, the props, and scenery that a take moves."""

    def __init__(
        self,
        scan: SceneScan,
        builder: ScenarioBuilder,
        world: World,
        view_layer: ViewLayer,
        notify: Callable[[str], None],
        detail: DetailSetting | None = None,
    ) -> None:
        """`detail` overrides the scene's own level of detail."""
        self._builder = builder
        self.signature = ProxySignature(scan, builder.member_table)
        self.roster = Roster(scan, builder, world.units)
        self.collection = stage.set_stage(scan.scene, view_layer)
        self.proxies = UnitProxies(scan.scene, self.roster, world.units, self.collection, notify, detail)
        self.props = Props(world, scan, self.collection)
        self.buildings = PlacedBuildings(self.collection, BuildingModels(scan, builder))
        self._moved = MovedScenery(self.collection)
        self._moved.set_placements(builder.placements())
        keep_if_deleted(scan, view_layer)
        _hide_originals(scan, view_layer)
        self._twins = stage.TemporaryData()
        self._twins_are_for: set[int] | None = None  # the session_uids of the scenery that was hidden

    def update(self, scan: SceneScan, builder: ScenarioBuilder, view_layer: ViewLayer) -> None:
        """Follow an edit of the scene that adds units at most, and leaves the others' objects as they are."""
        self._builder = builder
        self._twins_are_for = None
        if any(map(self.signature.is_new, scan.scene_units)):  # also an original that was shown to be copied
            stage.hide(view_layer, _own_objects(scan.scene_units))
        self.signature.add_new(scan)
        self.roster.update(scan, builder)
        self.proxies.update()
        self.buildings.models = BuildingModels(scan, builder)
        self._moved.set_placements(builder.placements())

    def restart_props(self, world: World, scan: SceneScan, view_layer: ViewLayer) -> None:
        """Create the props again, for a world that was built from a changed level."""
        self.roster.start_over()
        self.props.clear(view_layer)
        self.props = Props(world, scan, self.collection)

    def object_of(self, world: World, row: int, objects: dict[str, Object]) -> Object | None:
        """Return the tagged object of a unit or a building, or its model if it has none of its own."""
        if world.units.building[row]:
            name = world.units.ids[row]  # of one that an edit has removed, there is no report
            building = world.building(name) if world.units.alive[row] else world.buildings.get(name)
            return self.buildings.models.object_of(building) if building else None
        return objects.get(self.roster.model_of(row) or "")

    def show_scenery(
        self,
        world: World,
        render_state: RenderState,
        view_layer: ViewLayer,
        objects: dict[str, Object],
        hidden: Bools,
    ) -> None:
        """Pose all but the units. `objects` are the authored ones by id, and `hidden` is the fog of war's."""
        unseen = {world.units.ids[row] for row in np.flatnonzero(hidden & world.units.building).tolist()}
        props = self.props
        props.show_shots(
            render_state, self.proxies.height, hidden, lambda row: self.object_of(world, row, objects)
        )
        props.show_sites(unseen, view_layer, objects)
        self.buildings.show(world, props.sinking, unseen)
        names = self._builder.names
        gone = {names.source_of(("factories", name)).object_uid for name in self.props.out_of_sight}
        self._moved.show(world.time, self.props.scan, view_layer, gone)
        if self._twins_are_for != (masked := gone | self._moved.hidden):
            self._twins_are_for = masked
            self._twins.remove_all()
            fill_in_instances(view_layer, self.collection, self._twins.mark)


def _own_objects(scene_units: Iterable[SceneUnit]) -> list[Object]:
    return [part.obj for unit in scene_units for part in unit.parts if not part.instanced]


def _hide_originals(scan: SceneScan, view_layer: ViewLayer) -> None:
    """Hide the units that the proxies replace, the models and markers, and the scene's bakes."""
    bakes = [each for each in scan.scene.collection.children_recursive if BAKED in each]
    # Were only their collection hidden, Blender would still list their instances at each redraw.
    instancers = [obj for bake in bakes for obj in bake.objects if has_nodes(obj)]
    unplayed = [member for obj in scan.out_of_play for member in scan.hierarchy.members(obj)]
    stage.hide(view_layer, [*_own_objects(scan.scene_units), *unplayed, *instancers], bakes)
    scan.visibility.catch_up()
    for obj in scan.scatter.batches.keys() & set(view_layer.objects.selected):
        obj.select_set(False, view_layer=view_layer)  # or every tree would have an outline
