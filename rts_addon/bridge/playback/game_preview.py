"""The preview of a game: it takes the player's orders, records them in a take, and can seek."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import cast

import numpy as np
from bpy.types import Object, ViewLayer

from ...core.base.arrays import Bools
from ...core.base.clock import DT, to_ticks
from ...core.base.events import of_kind
from ...core.building_reports import BuildingReport
from ...core.editing.level_history import EditStep
from ...core.scenario.orders import Command, Edit, Order
from ...core.timeline import Timeline, gc_paused
from ...core.world import World
from ..armies.level_of_detail import Viewer, viewer_of
from ..blender.change_tracker import changes
from ..checks.scene_check import NO_UNITS
from ..keyed.start import at_start
from ..legs.foot_tracker import TickMotion
from ..legs.replay import rewind_with_feet, step_with_feet
from ..protocols import TakeProperties
from ..scene.scenario_builder import ScenarioBuilder, same_level
from ..scene.scene_scan import SceneScan
from ..stage import playhead, stage
from ..stage.render_gate import is_rendering
from ..takes import takes
from ..takes.order_storage import as_stored
from ..takes.recording import Recording
from .edit_watcher import EditWatcher
from .notifications import Notifications
from .object_index import ObjectIndex
from .preview import Preview
from .selection import UnitSelection, mask_of
from .staged_scene import StagedScene
from .take_recorder import TakeRecorder

HAS_ENDED = "The play has ended. Go back in time to give more orders"
RESTARTED = "The scene has changed, so the take was played again from its start"


class GamePreview(Preview):
    """A game of the whole scene, on a `Timeline`, with the player's selection and notifications."""

    hidden: Bools  # [N]: the units and buildings that the fog of war hid at the last `show`

    def __init__(self, scan: SceneScan, view_layer: ViewLayer, take: TakeProperties | None) -> None:
        """With a take, its orders are replayed."""
        super().__init__(scan, view_layer, take)
        scenario = self._builder.scenario
        self.timeline = Timeline(replace(scenario, orders=_on_exact_ticks(scenario.orders)))
        self.recording = Recording.begin(self.scene, take, scenario.duration)
        self.recorder = TakeRecorder(self.recording, self._write_orders)
        self.notifications = Notifications(self.world.units)
        self.given: list[Command] = []  # by the player, as opposed to the take
        self.looking_through: str | None = None  # the unit whose camera the view is switched to
        self.viewer: Viewer | None = None  # for the level of detail. None stands for the scene's camera
        self.needs_seek = False  # the edits that are yet to come have changed, and a seek reads them again
        self._needs_reload = False  # the scene has been edited since it was last read whole
        self._fog_is_for: str | None = None  # a team
        self._restarted = False  # a reload has replaced the timeline, and the seek has not yet said so
        self._broken_off: tuple[int, World, int] | None = None  # a seek's target, and how far it got
        self._order_edits = takes.edits.count
        self._selection = UnitSelection(self.world.units)
        self._watcher = EditWatcher(scan, self.notify)
        self._set_stage(scan, view_layer)
        self._report_refusals()
        self.show()
        self._watcher.catch_up()

    @property
    def world(self) -> World:
        return self.timeline.world

    @property
    def selected(self) -> Bools:
        """[N]: the selected units. Setting it to a building's row selects that building instead."""
        self._selection.follow(self.world.units)
        return self._selection.mask

    @selected.setter
    def selected(self, mask: Bools) -> None:
        self._selection.choose(self.world.units, mask)

    @property
    def selected_ids(self) -> tuple[str, ...]:
        self._selection.follow(self.world.units)
        return self._selection.ids

    @property
    def selection_revision(self) -> int:
        """It changes with the selection, but for deaths, and at a seek or when rows change hands."""
        self._selection.follow(self.world.units)
        return self._selection.revision

    @property
    def building(self) -> BuildingReport | None:
        """The selected building."""
        name = self._selection.building
        return self.world.building(name) if name else None

    @property
    def chosen_ids(self) -> tuple[str, ...]:
        """Those of the selected units, or of the selected building."""
        return (name,) if (name := self._selection.building) else self.selected_ids

    @property
    def team(self) -> str:
        """The team that the player commands."""
        return self._selection.team(self.world)

    @property
    def fog_is_outdated(self) -> bool:
        """Whether the fog of war has been switched, or is another team's, since the last `show`."""
        return self._fog_is_for != self._fog_team()

    @property
    def orders_are_edited(self) -> bool:
        """Whether the user has edited the take's orders. What shows is then out of date until a seek."""
        return self._order_edits != takes.edits.count

    def give(self, command: Command) -> None:
        """Give an order. It goes into a take at once, so that an export, an autosave or a crash has it."""
        if self.world.winner:
            self.notify(HAS_ENDED)
            return
        self.take_in_edits()  # the order may depend on them, and its undo step has to hold them
        given = cast(Command, self.timeline.give(as_stored(command)))
        self.given.append(given)
        self.notifications.clear_ordered(self.timeline)
        self.recorder.record_order(self.view_layer, self.world.tick, given, self.timeline.orders)

    def take_over(self) -> None:
        """Go on in a new take, without the orders that were yet to come."""
        self.take_in_edits()
        tick, steps = self.world.tick, self._builder.history.steps
        self.timeline.take_over(stays=self._builder.keyed.covers)
        self.given = [order for order in self.given if to_ticks(order.time) < tick]
        self.recorder.take_over(self.view_layer, tick, self.timeline.orders)
        if steps and steps[-1].tick >= tick:  # the take now has those edits at this tick
            self._needs_reload = self.needs_seek = True

    def advance(self, ticks: int) -> None:
        last_tick = self.world.tick + ticks
        for _ in range(ticks):
            if self.world.winner:
                break
            tick = self.world.tick
            if any(isinstance(order, Edit) for order in self.timeline.orders_between(tick, tick)):
                self.props.prop_state.expect_edit()
            step_with_feet(self.timeline, self.proxies.feet, last_tick)
            self.props.prop_state.step()
            self.notifications.add_events(self.world, self.world.tick, self.world.events)
            if of_kind(self.world.events, "camera"):
                self.looking_through = self.world.camera
        self._after_playing()

    def seek(self, tick: int, goes_on: Callable[[], bool] = lambda: True) -> None:
        """Go to a tick as a replay of the take would reach it, or towards it for as long as `goes_on`."""
        self.take_in_edits()
        selected_ids = self.chosen_ids  # the way there may lead through a time before they came
        if self._needs_reload:
            with at_start(self.scene, self.view_layer):
                self._reload()
            self._watcher.catch_up()
            selected_ids += self.selected_ids
        feet = self.proxies.feet
        with gc_paused():
            if self._broken_off != (tick, self.world, self.world.tick):  # or it would start again, for ever
                rewind_with_feet(self.timeline, feet, tick, is_exact=bool(self.proxies.own_legs))
            while self.world.tick < min(tick, self.timeline.end) and not self.world.winner and goes_on():
                step_with_feet(self.timeline, feet, tick)
        while self.world.tick < tick and not self.world.winner and goes_on():
            step_with_feet(self.timeline, feet, tick)
        is_over = self.world.tick >= tick or self.world.winner
        self._broken_off = None if is_over else (tick, self.world, self.world.tick)
        self.props.set_world(self.world, self.timeline.recent)
        self.notifications = Notifications.after_seek(self.timeline)
        self.looking_through = self.world.camera
        self.selected = mask_of(self.world.units, selected_ids)
        self._after_playing()
        if self._restarted:
            self._restarted = not is_over
            self._report_refusals()
            self.notify(RESTARTED)

    def show(self, lag: float = 0.0) -> None:
        view_layer, world = self.view_layer, self.world
        self._fog_is_for = team = self._fog_team()
        self.hidden = world.sight(team).hidden() if team else np.zeros(len(world.units), bool)
        self.render_state = world.render_state(0 if world.winner else lag)
        self.render_state.shown[self.hidden] = False
        viewer = Viewer(*map(np.array, self.viewer)) if self.viewer else viewer_of(self.scene.camera)
        camera_row = world.units.row.get(self.looking_through or "")
        self.show_keyed_scenery(lag)
        self.proxies.feet.follow(TickMotion.of(world))
        with changes.ignoring():
            self.proxies.show(self.render_state, world, viewer, self.selected, camera_row)
            self.staged.show_scenery(world, self.render_state, view_layer, self.objects_by_id(), self.hidden)
            view_layer.update()

    def show_keyed_scenery(self, lag: float = 0.0) -> None:
        """Move the playhead to the game's time. A scene without keyed scenery keeps its frame."""
        frame = self._builder.keyed.frame_at((self.world.tick - lag) * DT)
        if frame is not None and not is_rendering():
            playhead.move(self.view_layer, frame)

    def notify(self, text: str, like: str = "") -> None:
        """Show a notice in the viewport. It replaces an earlier one that ends in `like`."""
        self.notifications.notify(self.world.time, text, like)

    def end_take(self) -> bool:
        """Finish the recording. Returns False if the play has left the scene's takes as they were."""
        return self.recording.end(self.world.tick)

    def take_in_edits(self, hold_new: bool = False) -> bool:
        self.lower_stage()
        self.recorder.ensure_marked(self.view_layer)
        if edited := super().take_in_edits(hold_new):
            self.recorder.mark(self.view_layer)
            self._needs_reload = True
        return edited

    def _apply_edit(self, step: EditStep) -> None:
        if order := self._builder.edit_order(step):
            self.timeline.give(order)
        self.needs_seek |= step is not self._builder.history.steps[-1]
        packed = self._builder.pack(step, self.recording.take)
        self.recorder.record_edit(self.view_layer, packed, self.timeline.orders)

    def _set_stage(self, scan: SceneScan, view_layer: ViewLayer) -> None:
        self.staged = StagedScene(scan, self._builder, self.world, view_layer, self.notify)
        self.recorder.mark(view_layer)

    def _reload(self) -> None:
        """Read the scene and the take again, so that this play is what a replay would be."""
        if self.given:
            self.recorder.restore_deleted_take(self.world.tick, self.timeline.orders)
        view_layer, objects = self.view_layer, self.objects_by_id()
        scan = SceneScan.now(self.scene, view_layer)
        if not scan.units_and_models:
            raise NO_UNITS
        tagged_ids = set(self.selected_ids).intersection(self.id_by_uid.values())
        selected_objects = {objects.get(name) for name in tagged_ids}
        self._builder = ScenarioBuilder(scan, self.recording.take, self._builder)
        self._objects = ObjectIndex(self.scene, self._builder)
        self._reload_timeline()
        self.proxies.feet.forget()
        with changes.ignoring():
            if not self.staged.signature.matches(scan, self._builder.member_table):
                self._replace_stage(selected_objects)
            else:
                self.staged.update(scan, self._builder, view_layer)
                if self._restarted:
                    self.staged.restart_props(self.world, scan, view_layer)
            view_layer.update()
        self._order_edits = takes.edits.count
        self._needs_reload = self.needs_seek = False

    def _reload_timeline(self) -> None:
        """Keep the timeline and its checkpoints if only the orders have changed."""
        scenario = self._builder.scenario
        orders = _on_exact_ticks(scenario.orders)
        if self.orders_are_edited:
            self.recording.set_planned_length(scenario.duration)
        if same_level(scenario, self.world.scenario):
            self.timeline.rewrite(orders)
        else:
            self.timeline = Timeline(replace(scenario, orders=orders))
            self._restarted = True

    def _replace_stage(self, selected_objects: set[Object | None]) -> None:
        """The selection carries over by object, for a unit that was renamed or became an army."""
        view_layer = self.view_layer
        stage.sweep()
        with at_start(self.scene, view_layer):
            swept = SceneScan.now(self.scene, view_layer)
            self._builder.arrange_units(swept)
            self._set_stage(swept, view_layer)
        roster = self.staged.roster
        looks = tuple(
            index
            for index, scene_unit in roster.scene_units.items()
            if scene_unit.obj in selected_objects and not roster.looks[index].copies_for
        )
        self.selected = np.isin(roster.table.scene_unit, looks)

    def _write_orders(self, orders: Iterable[Order]) -> None:
        take, objects = self.recording.open_take, self.objects_by_id()
        for order in orders:
            if not isinstance(order, Edit) and (kept := self._objects.without_deleted(order)):
                takes.write_order(take, self._builder.named_now(self.scene, kept), objects, self.members)

    def _fog_team(self) -> str | None:
        return self.team if self.scene.rts.overlays.fog else None

    def _report_refusals(self) -> None:
        for refusal in self._builder.refusals:
            self.notify(refusal)

    def _after_playing(self) -> None:
        self.staged.roster.follow(self.world.units)
        self._selection.drop_dead(self.world.units)
        self.recording.played_to(self.world.tick)
        self.notifications.clear_ordered(self.timeline)


def _on_exact_ticks(orders: Iterable[Order]) -> tuple[Order, ...]:
    """Restore the times that the orders had when they were given, which a take holds only as float32."""
    return tuple(replace(order, time=to_ticks(order.time) * DT) for order in orders)
