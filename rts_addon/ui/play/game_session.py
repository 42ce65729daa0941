"""The session of a game, which holds the state of the player's interface."""

import time
from bisect import bisect_right, insort
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress

import bpy
import numpy as np
from bpy.types import SpaceView3D

from ...bridge.armies.level_of_detail import Viewer
from ...bridge.picking.pick_trace import PickTrace
from ...bridge.playback.game_preview import GamePreview
from ...bridge.playback.selection import UnitGroup, mask_of
from ...bridge.protocols import PlaybackProperties
from ...bridge.stage.render_gate import gate
from ...core.base.arrays import Bools, Floats
from ...core.base.problem import Problem
from ...core.base.schema import Place
from ...core.view.held_choices import Choice, HeldChoices
from ..common.redraw import redraw_viewports
from ..common.saved_view import space_at
from ..common.viewport import Pixel, Viewport
from .base_session import Session
from .camera import PlayCamera
from .order_markers import OrderMarker

SEEK_FRAME = 0.4  # seconds; a longer seek shows how far it has got, and can be broken off
TRACES_KEPT = 100
HOLD_FROM = 500  # units; with fewer, the overlay chooses afresh in every frame
SELECT = "select"  # the button that is current unless another is armed


class GameSession(Session):
    """Runs a game, with seeking, the camera, control groups, and what the pointer is doing.

    The bar, the HUD, the mouse and hands-free control all work on this class.
    """

    preview: GamePreview

    def __init__(self, preview: GamePreview) -> None:
        super().__init__(preview)
        preview.recorder.push_undo = push_undo
        self.camera = PlayCamera(preview)
        self.markers: list[OrderMarker] = []
        self.box: tuple[int, Pixel, Pixel] | None = None  # a box selection's region, by address, and corners
        self.planned_slots: Floats | None = None  # [selected, 2], during a right drag
        self.armed = SELECT  # the identifier of the button whose target the next click gives
        self.patrol_points: list[Place] = []  # given since Patrol was armed
        self.build_heading = 0.0  # of the next building that is placed
        self.pointer: tuple[int, Pixel] | None = None  # the address of its region, and the window's pixel
        self.space = 0  # the address of the 3D Viewport whose view the game may move
        self.groups: dict[int, UnitGroup] = {}
        self.last_recall = 0, 0.0  # which group, and when
        self.seek_target: int | None = None  # the tick that the next frames seek
        self.on_end: set[Callable[[], None]] = set()
        self._traces: list[tuple[int, PickTrace | None]] = []  # by tick
        self._focus: tuple[Viewer, bytes] | None = None  # the view and the selection at the last frame
        self._focus_changed = False
        self._held = HeldChoices()

    @property
    def first_selected(self) -> int | None:
        """The row that the panels are about."""
        selected = self.preview.selected
        return int(selected.argmax()) if selected.any() else None

    @property
    def selected_per_object(self) -> list[int]:
        """The first selected row of each tagged object. An army's members share one object."""
        rows = self.preview.selected.nonzero()[0]
        objects = self.preview.member_table.scene_unit[rows]
        # An army's rows are mostly in one run, so the loop is over runs.
        starts = np.concatenate([rows[:1] >= 0, objects[1:] != objects[:-1]])
        first: dict[int, int] = {}
        for index, row in zip(objects[starts].tolist(), rows[starts].tolist(), strict=True):
            first.setdefault(index, row)
        return list(first.values())

    @property
    def team(self) -> str:
        """The team that the player commands."""
        return self.preview.team

    @property
    def trace(self) -> PickTrace | None:
        """The trace of the last click up to the present tick, while the click inspector is on."""
        past = bisect_right(self._traces, self.preview.world.tick, key=lambda entry: entry[0])
        return self._traces[past - 1][1] if past else None

    @trace.setter
    def trace(self, trace: PickTrace | None) -> None:
        del self._traces[:-TRACES_KEPT]
        insort(self._traces, (self.preview.world.tick, trace), key=lambda entry: entry[0])

    @property
    def tick(self) -> int:
        """The tick that shows, or that a seek is on its way to."""
        return self.preview.world.tick if self.seek_target is None else self.seek_target

    @property
    def holds_choices(self) -> bool:
        """Whether the overlay may go by what it chose a few ticks ago, which is while a large game runs."""
        return not self.paused and len(self.preview.world.units) >= HOLD_FROM

    def held(self, key: Hashable, stamp: object, choose: Callable[[], Choice]) -> Choice:
        """Return what `choose` gives. With `holds_choices`, that may be from a few ticks ago.

        It is never from before a pause, a seek, a new selection or a change of `stamp`.
        """
        if not self.holds_choices:
            self._held.clear()
            return choose()
        return self._held.get(key, (self.preview.selection_revision, stamp), self.preview.world.tick, choose)

    def living(self, names: Iterable[str]) -> Bools:
        """Return a selection mask of the named units that are alive. Other names are left out."""
        units = self.preview.world.units
        return mask_of(units, tuple(names)) & units.alive

    def arm(self, identifier: str) -> None:
        """Make the next click the target of this button."""
        self.armed, self.patrol_points = identifier, []
        redraw_viewports(sidebar=False)

    def pointer_in(self, viewport: Viewport) -> Pixel | None:
        return self.pointer[1] if self.pointer and self.pointer[0] == viewport.region.as_pointer() else None

    def play_in(self, viewport: Viewport) -> None:
        """Let the camera move this viewport, unless another one is looking through a unit."""
        self.space = self.camera.switched_space() or viewport.space.as_pointer()

    def run_frame(self, playback: PlaybackProperties, edge: complex = 0, user_is_busy: bool = False) -> None:
        """`edge` is the direction in which the pointer pushes the RTS camera."""
        if (elapsed := self._read_clock()) is None:
            return
        space = space_at(self.space)
        self._focus_changed = space is not None and self._update_focus(space)
        if not self.paused:
            self.seek_target = None  # Resume breaks a seek off
        if self.preview.orders_are_edited:
            self.request_seek(self.tick)
        self._run(elapsed, playback.speed, user_is_busy)
        if self.preview.world.winner and not self.paused:
            self.paused = True
            redraw_viewports()
        self.markers = [marker for marker in self.markers if marker.age < 1]
        if space:
            self.camera.look_through(space)
            self.camera.steer(space, elapsed, edge, playback)

    @gate.changing()
    def step(self, ticks: int) -> None:
        """Negative ticks go back."""
        if ticks < 0 or self.seek_target is not None:
            self.request_seek(self.tick + ticks)
            return
        if self.preview.orders_are_edited:
            self.seek(self.tick)
        self._step_forward(ticks)

    def request_seek(self, tick: int) -> None:
        """Pause, and seek in the next frames, so that Blender answers meanwhile. Without a window, now."""
        self.paused, self.seek_target = True, max(tick, 0)
        if bpy.app.background:
            self.seek(self.seek_target)

    @gate.changing()
    def seek(self, tick: int, goes_on: Callable[[], bool] = lambda: True) -> None:
        """Go to a tick now. If `goes_on` breaks that off, the next frames continue."""
        proxies = self.preview.proxies
        self._pacer.settle()
        self.preview.seek(tick, goes_on)
        self.seek_target = tick if self.preview.world.tick < tick and not self.preview.world.winner else None
        self.markers, self.planned_slots = [], None
        if self.preview.proxies is not proxies:  # the units are others, or in other rows
            self.camera.restore()
            self.camera, self._traces = PlayCamera(self.preview), []
        self.preview.show()
        redraw_viewports()

    def take_over(self) -> None:
        if self.seek_target is not None or self.preview.orders_are_edited:
            self.seek(self.tick)
        self.preview.take_over()
        self._take_in_edits()
        self._traces = [entry for entry in self._traces if entry[0] <= self.tick]
        redraw_viewports()

    def flush_edits(self) -> None:
        if self.preview.recording.reached:
            with suppress(Problem, ReferenceError):  # the edit cannot be played, or the scene was deleted
                self.preview.take_in_edits()

    def finish(self) -> bool:
        return self.preview.end_take()

    def clean_up(self) -> None:
        for callback in self.on_end:
            callback()
        self.camera.restore()

    def _update_focus(self, space: SpaceView3D) -> bool:
        """Real rigs go to the selected units and to those nearest the eye. Returns whether either changed."""
        eye = space.region_3d.view_matrix.inverted_safe()
        self.preview.viewer = viewer = Viewer(eye.translation[:], (-eye.transposed()[2].xyz)[:])
        before, self._focus = self._focus, (viewer, self.preview.selected.tobytes())
        return before != self._focus

    def _run_paused(self) -> None:
        if self.seek_target is not None:
            self.seek(self.seek_target, lambda: time.monotonic() - self._clock < SEEK_FRAME)
        elif self._take_in_edits(stands_still=True):
            self.step(0)
        elif (self._focus_changed and self.preview.proxies.batches) or self.preview.fog_is_outdated:
            self.preview.show(self._pacer.lag)
            redraw_viewports(sidebar=False)
        elif self.markers:
            redraw_viewports(sidebar=False)

    def _take_in_edits(self, stands_still: bool = False) -> bool:
        edited = super()._take_in_edits(stands_still)
        if self.preview.needs_seek:
            self.seek(self.preview.world.tick)
        return edited


def push_undo(name: str) -> None:
    """Push an undo step, if there is a screen. It marks the file as changed, so Blender asks on quitting."""
    if bpy.ops.ed.undo_push.poll():  # type: ignore[call-arg]
        bpy.ops.ed.undo_push(message=name)
