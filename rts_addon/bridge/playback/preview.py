"""A running preview: the world, its puppets and the player's selection."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from bpy.types import ViewLayer

from ...core.base.clock import DT, to_ticks
from ...core.base.events import of_kind
from ...core.editing.level_history import EditStep
from ...core.scenario.orders import Command, Edit, Order
from ...core.timeline import Timeline, short_lived
from ...core.world import RenderState, World
from ..armies.level_of_detail import Viewer, detail_problems, viewer_of
from ..blender.change_tracker import changes
from ..blender.hierarchy import BAKED
from ..blender.members import Members
from ..checks.scene_check import LINKED_SCENE, NO_UNITS, is_linked
from ..props.moved_scenery import MovedScenery, keep_if_deleted
from ..props.props import Props
from ..protocols import TakeProperties
from ..scatter.depsgraph_walk import has_nodes
from ..scene.army_spawner import MemberTable
from ..scene.scenario_builder import ScenarioBuilder, same_level
from ..scene.scene_scan import SceneScan
from ..stage import stage
from ..takes import takes, undo_log
from ..takes.order_storage import as_stored
from ..takes.recording import Recording
from .notifications import Notifications
from .proxy_signature import ProxySignature
from .unit_proxies import UnitProxies

WAITS = "is new or has changed. The next Play takes that in"
PLAYED_AGAIN = "The scene has changed, so the take was played again from its start"


class Preview:
    """It holds Blender's objects, so it has to end before an undo or a load. `stage.sweep` cleans up."""

    takes_orders: ClassVar[bool] = True  # a kind that does not has no bar, RTS camera, take or army

    def __init__(self, scan: SceneScan, view_layer: ViewLayer, take: TakeProperties) -> None:
        self.scene, self._view_layer_address = scan.scene, view_layer.as_pointer()
        if is_linked(self.scene):
            raise LINKED_SCENE
        if not self.takes_orders:
            scan.scene_units = [replace(scene_unit, army=None) for scene_unit in scan.scene_units]
        for problem in detail_problems(scan):
            raise problem
        self._builder = ScenarioBuilder(scan, take)
        self.timeline = Timeline(replace(self._builder.scenario, orders=_on_ticks(self._builder)))
        self.recording = Recording.begin(self.scene, take, self._builder.scenario.duration)
        self.selected = np.zeros(len(self.world.units), bool)
        self.notifications = Notifications()
        self.looking_through: str | None = None  # the unit whose camera the view is switched to
        self.viewer: Any = None  # a position and a direction, for the detail. None is the scene's camera
        self._selection: tuple[Any, tuple[str, ...]] = None, ()
        self.given: list[Command] = []  # by the player, as opposed to the take
        self.push_undo: Callable[[str], None] = lambda _name: None  # the interface sets it
        self._landscape, self._seed = scan.landscape_stamp(), self.scene.rts.seed
        self._objects: tuple[int, dict[int, Any], dict[str, Any]] = -1, {}, {}
        self._edited = self._played_again = False
        self.needs_seek = False  # the edits that are yet to come have changed, and a seek reads them again
        self._order_edits = takes.edits.count
        self._set_stage(scan, view_layer)
        self._tell_refusals()
        self.show()
        self._seen = changes.revision

    @property
    def world(self) -> World:
        """A seek replaces it, so nothing may keep it."""
        return self.timeline.world

    @property
    def orders_are_edited(self) -> bool:
        """Then the moment that shows is out of date, until the next seek."""
        return self.takes_orders and self._order_edits != takes.edits.count

    @property
    def view_layer(self) -> Any:
        """Looked up each time: a held view layer that the user deletes would crash Blender."""
        for view_layer in self.scene.view_layers:
            if view_layer.as_pointer() == self._view_layer_address:
                return view_layer
        raise ReferenceError("the view layer has been removed")

    @property
    def id_by_uid(self) -> dict[int, str]:
        return self._builder.id_by_uid

    @property
    def member_table(self) -> MemberTable:
        return self._builder.member_table

    @property
    def members(self) -> Members:
        return self._builder.members

    @property
    def selected_ids(self) -> tuple[str, ...]:
        if not np.array_equal(self._selection[0], self.selected):
            ids = map(self.world.units.ids.__getitem__, np.flatnonzero(self.selected).tolist())
            self._selection = self.selected.copy(), tuple(ids)
        return self._selection[1]

    def objects_by_id(self) -> dict[str, Any]:
        return self._scene_objects()[1]

    def objects_by_uid(self) -> dict[int, Any]:
        return self._scene_objects()[0]

    def give(self, command: Command) -> None:
        """It goes into a take at once, so that an export, an autosave or a crash has it."""
        self.take_in_edits()  # the order may depend on them, and its undo step has to hold them
        given: Any = self.timeline.give(as_stored(command))
        self.given.append(given)
        self.notifications.forgive(self.timeline)
        with self._undo_step("RTS Order"):
            self._write([given] if self.recording.open_at(self.world.tick) else self.timeline.orders)

    def take_over(self) -> None:
        """Go on in a new take, without the orders that were yet to come."""
        self.take_in_edits()
        tick, steps = self.world.tick, self._builder.history.steps
        self.timeline.take_over()
        self.given = [order for order in self.given if to_ticks(order.time) < tick]
        with self._undo_step("RTS Take Over"):
            if not self.recording.take_over(tick):
                self._write(self.timeline.orders)
        if steps and steps[-1].tick >= tick:  # the take now has those edits at this tick
            self._edited = self.needs_seek = True

    def advance(self, ticks: int) -> None:
        for _ in range(ticks):
            tick = self.world.tick
            if any(isinstance(order, Edit) for order in self.timeline.orders_between(tick, tick)):
                self.props.effect_state.expect_edit()
            self.timeline.step()
            self.props.effect_state.step()
            self.notifications.take_note(self.world, self.world.tick, self.world.events)
            if of_kind(self.world.events, "camera"):
                self.looking_through = self.world.camera
        self._settle()

    def seek(self, tick: int, goes_on: Callable[[], bool] = lambda: True) -> None:
        """Go to a tick as a replay of the take would reach it, or towards it for as long as `goes_on`."""
        self.take_in_edits()
        if self._edited:
            self._read_afresh()
        with short_lived():
            self.timeline.approach(tick)
            while self.world.tick < min(tick, self.timeline.end) and goes_on():
                self.timeline.step()
        while self.world.tick < tick and goes_on():
            self.timeline.step()
        self.props.set_world(self.world)
        self.notifications, self.looking_through = Notifications.after_seek(self.timeline), self.world.camera
        self._settle()
        if self._played_again:
            self._played_again = self.world.tick < tick
            self._tell_refusals()
            self.notify(PLAYED_AGAIN)

    def show(self, lag: float = 0.0) -> None:
        view_layer = self.view_layer
        self.render_state, world = self._render_state(lag), self.world
        viewer = Viewer(*map(np.array, self.viewer)) if self.viewer else viewer_of(self.scene.camera)
        with changes.ignoring():
            self.proxies.show(
                self.render_state,
                world,
                viewer,
                self.selected,
                world.units.row.get(self.looking_through or ""),
            )
            self.props.show(self.render_state, self.proxies.height, view_layer, self.objects_by_id())
            gone = {
                self._builder.names.source_of(("factories", name)).object_uid
                for name in self.props.out_of_sight
            }
            self._moved.show(world.time, self.props.scan, view_layer, gone)
            view_layer.update()

    def notify(self, text: str, like: str = "") -> None:
        self.notifications.notify(self.world.time, text, like)

    def end_take(self) -> bool:
        """False if the play has left the scene's takes as they were."""
        return self.takes_orders and self.recording.end(self.world.tick)

    def take_in_edits(self) -> bool:
        """Turn what the user has changed in the scene into an order. False if nothing has changed."""
        view_layer, builder, tick = self.view_layer, self._builder, self.world.tick
        view_layer.update()
        if not undo_log.is_marked(view_layer):  # an autosave has set the stage anew
            undo_log.mark(view_layer, self.recording)
        if self._seen == changes.revision:
            return False
        if changes.only_tuned_since(self._seen):
            self._record_edit(builder.read_tuning(self.scene, tick))
        else:
            scan = self.props.scan_again(view_layer)
            self._record_edit(builder.read_edit(scan, self._keep_to_the_cast(scan), tick))
            self.proxies.learn(scan, builder)
            self._moved.set_placements(builder.placements())
            keep_if_deleted(scan, view_layer)
            self._tell_what_waits(scan)
        undo_log.mark(view_layer, self.recording)
        self._seen, self._edited = changes.revision, True
        return True

    def _record_edit(self, step: EditStep | None) -> None:
        """Give an edit to the world, and write it into the take."""
        if not step:
            return
        if step.problem:
            raise step.problem
        if order := self._builder.edit_order(step):
            self.timeline.give(order)
        if self.takes_orders:
            self.needs_seek |= step is not self._builder.history.steps[-1]
            packed = self._builder.pack(step, self.recording.take)
            undo_log.note_edit(self.view_layer, self.recording, packed)
            with changes.ignoring():
                is_deleted = self.recording.serial is not None and not self.recording.take
                self.recording.add_edit(packed)
                self._write(self.timeline.orders if is_deleted else [])
                self.view_layer.update()

    def _tell_what_waits(self, scan: SceneScan) -> None:
        if self._landscape != (landscape := scan.landscape_stamp()):
            self._landscape = landscape
            self.notify("The landscape has changed. The next Play takes that in")
        if self._seed != self.scene.rts.seed:
            self._seed = self.scene.rts.seed
            self.notify("The seed has changed. The next Play takes that in")

    @contextmanager
    def _undo_step(self, name: str) -> Iterator[None]:
        """Make a change of the take a step of its own, so that Ctrl+Z takes back that and nothing more."""
        view_layer = self.view_layer
        with changes.ignoring():  # an order is no reason to survey the scene again
            yield
            view_layer.update()
            undo_log.mark(view_layer, self.recording)
            self.push_undo(name)
            undo_log.mark(view_layer, self.recording)

    def _render_state(self, lag: float) -> RenderState:
        return self.world.render_state(lag)

    def _set_stage(self, scan: SceneScan, view_layer: ViewLayer) -> None:
        self._signature = ProxySignature(scan, self.member_table)
        self.collection = stage.set_stage(self.scene, view_layer)
        self.proxies = UnitProxies(
            scan, self._builder, self.world.units, self.collection, self.notify, self.takes_orders
        )
        self.props = Props(self.world, scan, self.collection)
        self._moved = MovedScenery(self.collection)
        self._moved.set_placements(self._builder.placements())
        keep_if_deleted(scan, view_layer)
        undo_log.mark(view_layer, self.recording)
        bakes = [collection for collection in self.scene.collection.children_recursive if BAKED in collection]
        # Were only their collection hidden, Blender would still list their instances at each redraw.
        instancers = (obj for bake in bakes for obj in bake.objects if has_nodes(obj))
        originals = (
            part.obj for scene_unit in scan.scene_units for part in scene_unit.parts if not part.instanced
        )
        stage.hide(view_layer, [*originals, *instancers], bakes)
        for obj in scan.scatter.kinds.keys() & set(view_layer.objects.selected):
            obj.select_set(False, view_layer=view_layer)  # or every tree would have an outline

    def _read_afresh(self) -> None:
        """Read the scene and the take again, so that this play is what a replay would be."""
        if not self.recording.take and self.timeline.orders and self.given:  # the user has deleted it
            self.recording.open_at(self.world.tick)
            self._write(self.timeline.orders)
        view_layer, objects = self.view_layer, self.objects_by_id()
        scan = SceneScan.now(self.scene, view_layer)
        if not scan.scene_units:
            raise NO_UNITS
        selected = self.selected_ids
        chosen = {objects.get(name) for name in set(selected).intersection(self.id_by_uid.values())}
        self._builder, self._objects = ScenarioBuilder(scan, self.recording.take, self._builder), (-1, {}, {})
        scenario, orders = self._builder.scenario, _on_ticks(self._builder)
        if self.orders_are_edited:
            self.recording.reach_for(scenario.duration)
        if same_level(scenario, self.world.scenario):
            self.timeline.rewrite(orders)
        else:
            self.timeline, self._played_again = Timeline(replace(scenario, orders=orders)), True
        with changes.ignoring():
            if not self._signature.matches(scan, self.member_table):
                stage.sweep()
                self._builder.add_removed_units(swept := SceneScan.now(self.scene, view_layer))
                self._set_stage(swept, view_layer)
                self.selected = np.array([scene_unit.obj in chosen for scene_unit in scan.scene_units])[
                    self._builder.member_table.scene_unit
                ]
                self.selected |= np.isin(self.world.units.ids, selected)
                self._selection = None, ()
            else:
                self.proxies.learn(scan, self._builder)
                self._moved.set_placements(self._builder.placements())
                if self._played_again:
                    self.props.clear(view_layer)
                    self.props = Props(self.world, scan, self.collection)
            view_layer.update()
        self._seen, self._edited, self._order_edits = changes.revision, False, takes.edits.count
        self.needs_seek = False

    def _write(self, orders: list[Order]) -> None:
        take, objects = self.recording.take, self.objects_by_id()
        for order in orders:
            if not isinstance(order, Edit):
                takes.write_order(take, self._builder.named_now(self.scene, order), objects, self.members)

    def _tell_refusals(self) -> None:
        for refusal in self._builder.refusals:
            self.notify(refusal)

    def _settle(self) -> None:
        self.selected &= self.world.units.alive
        self.recording.played_to(self.world.tick)
        self.notifications.forgive(self.timeline)

    def _scene_objects(self) -> tuple[dict[int, Any], dict[str, Any]]:
        """By session_uid and by id. The scene is gone through once for each edit of it."""
        key = changes.revision + len(self.id_by_uid)  # both only grow
        if self._objects[0] != key:
            by_uid = {obj.session_uid: obj for obj in self.scene.objects}
            by_id = {name: by_uid[uid] for uid, name in self.id_by_uid.items() if uid in by_uid}
            for name in self.members.keys() & by_id.keys():
                by_id |= dict.fromkeys(self.members[name], by_id[name])
            self._objects = key, by_uid, by_id
        return self._objects[1:]

    def _keep_to_the_cast(self, scan: SceneScan) -> set[str]:
        """Leave out the units that are new or no longer match their puppets. Returns their ids."""
        changed = [scene_unit for scene_unit in scan.scene_units if not self._signature.has(scene_unit)]
        mustered = [
            scene_unit for scene_unit in scan.scene_units if not self._signature.has_army_of(scene_unit)
        ]
        scan.scene_units = list(filter(self._signature.has, scan.scene_units))
        for scene_unit in changed + mustered:
            self.notify(f"{scene_unit.obj.name} {WAITS}", like=WAITS)
        return {self._builder.id_of(scene_unit.obj) for scene_unit in changed}


def _on_ticks(builder: ScenarioBuilder) -> tuple[Order, ...]:
    """With the very times that they had when they were given, which a take holds only nearly."""
    return tuple(replace(order, time=to_ticks(order.time) * DT) for order in builder.scenario.orders)
