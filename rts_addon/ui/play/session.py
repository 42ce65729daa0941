"""The one running preview. However it ends, it ends in `stop`."""

import time
import traceback
from bisect import bisect_right, insort
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np
from bpy.types import Context, SpaceView3D

from ...bridge.blender.change_tracker import changes
from ...bridge.playback.pick_trace import PickTrace
from ...bridge.playback.preview import Preview
from ...bridge.protocols import PlaybackProperties, TakeProperties
from ...bridge.scene.scene_scan import SceneScan
from ...bridge.stage import stage
from ...bridge.stage.render_gate import gate, is_rendering
from ...core.base.arrays import Bools, Floats
from ...core.base.problem import Problem
from ...core.base.schema import Point
from ...core.view.frame_pacing import LONGEST_FRAME, FramePacer, FrameProfiler
from ..common.redraw import redraw_viewports
from ..common.saved_view import space_at
from ..common.viewport import Pixel, Viewport
from . import status_hints
from .camera import PlayCamera
from .order_markers import OrderMarker

WINDING_FRAME = 0.4  # seconds; a longer seek shows how far it has got, and can be broken off
VERDICTS_KEPT = 100
PLAYABLE_MODES = ("OBJECT", "POSE")
SELECT = "select"  # the ability that is current unless another is armed


@dataclass(eq=False)
class Session:
    preview: Preview
    paused: bool
    markers: list[OrderMarker] = field(default_factory=list)
    box: tuple[int, tuple[int, int], tuple[int, int]] | None = None  # the region's address, and two corners
    planned_slots: Floats | None = None  # [selected, 2], during a right drag
    armed: str = SELECT  # the identifier of the button whose target the next click gives
    trail: list[Point] = field(default_factory=list)  # the patrol's points, since it was armed
    # The address of the region that it is on, and the window's pixel.
    pointer: tuple[int, Pixel] | None = None
    space: int = 0  # the address of the 3D Viewport whose view the game may move
    groups: dict[int, Bools] = field(default_factory=dict)
    last_recall: tuple[int, float] = 0, 0.0  # which group, and when
    sought: int | None = None  # the tick to which the next frames wind
    _traces: list[tuple[int, PickTrace | None]] = field(default_factory=list)  # by tick
    on_end: set[Callable[[], None]] = field(default_factory=set)
    _team: str = ""
    _focus: tuple[Any, ...] = ()
    failure: Exception | None = None  # raised while drawing, where the scene must not be changed
    _clock: float = field(default_factory=time.monotonic)
    meter: FrameProfiler = field(default_factory=FrameProfiler)
    _governor: FramePacer = field(default_factory=FramePacer)

    def __post_init__(self) -> None:
        self.camera = PlayCamera(self.preview)
        self.preview.push_undo = _push_undo

    @property
    def first_selected(self) -> int | None:
        """The row that the panels are about."""
        selected = self.preview.selected
        return int(selected.argmax()) if selected.any() else None

    @property
    def spokesmen(self) -> list[int]:
        """Of the selected, the first row of each tagged object. An army's members share their tag."""
        rows = np.flatnonzero(self.preview.selected)
        return rows[np.diff(self.preview.member_table.scene_unit[rows], prepend=-1) != 0].tolist()

    @property
    def team(self) -> str:
        """The one that was last selected from. At first, one that has a store."""
        world = self.preview.world
        if (row := self.first_selected) is not None:
            self._team = world.units.team_of(row)
        owners = (store.team for store in world.sites.stores.values() if store.team in world.units.teams)
        return self._team or next(owners, world.units.teams[0])

    @property
    def trace(self) -> PickTrace | None:
        """On the last click up to this moment, while the click inspector is on."""
        past = bisect_right(self._traces, self.preview.world.tick, key=lambda entry: entry[0])
        return self._traces[past - 1][1] if past else None

    @trace.setter
    def trace(self, trace: PickTrace | None) -> None:
        del self._traces[:-VERDICTS_KEPT]
        insort(self._traces, (self.preview.world.tick, trace), key=lambda entry: entry[0])

    @property
    def tick(self) -> int:
        """The one that shows, or that soon will."""
        return self.preview.world.tick if self.sought is None else self.sought

    def living(self, names: Iterable[str]) -> Bools:
        """[N], as a selection is. Names that are no unit's are left out."""
        units = self.preview.world.units
        return units.alive & np.fromiter(map(set(names).__contains__, units.ids), bool, len(units))

    def arm(self, identifier: str) -> None:
        self.armed, self.trail = identifier, []
        redraw_viewports(sidebar=False)

    def pointer_in(self, viewport: Viewport) -> Pixel | None:
        return self.pointer[1] if self.pointer and self.pointer[0] == viewport.region.as_pointer() else None

    def play_in(self, viewport: Viewport) -> None:
        """A view that is switched to a unit stays where it is."""
        self.space = self.camera.switched() or viewport.space.as_pointer()

    def run_frame(self, playback: PlaybackProperties, edge: complex = 0, at_work: bool = False) -> None:
        """`edge` is the way in which the pointer pushes the RTS camera. `at_work` says that the user is."""
        if is_rendering():  # its thread reads the meshes that a frame rewrites
            self._clock = time.monotonic()
            return
        now, space = time.monotonic(), space_at(self.space)
        elapsed, self._clock = min(now - self._clock, LONGEST_FRAME), now
        had_markers, self.markers = bool(self.markers), [marker for marker in self.markers if marker.age < 1]
        refocused = bool(space) and self._refocus(space)
        if not self.paused:
            self.sought = None  # Resume breaks a seek off
        if self.preview.orders_are_edited:
            self.wind_to(self.tick)
        if self.paused:
            self._run_paused(now, refocused, had_markers)
            self.meter.note_pause()
        elif at_work and self._governor.gives_way():
            redraw_viewports(sidebar=False)
        else:
            self._run_game(elapsed, playback.speed)
        if space:
            self.camera.look_through(space)
            if self.preview.takes_orders:
                self.camera.steer(space, elapsed, edge, playback)

    def _refocus(self, space: SpaceView3D) -> bool:
        """The real rigs go to the selected, and to those nearest the eye. True if either has changed."""
        eye, preview = space.region_3d.view_matrix.inverted_safe(), self.preview
        preview.viewer = eye.translation[:], (-eye.col[2].xyz)[:]
        before, self._focus = self._focus, (preview.viewer, preview.selected.tobytes())
        return before != self._focus

    def _run_paused(self, now: float, refocused: bool, had_markers: bool) -> None:
        if self.sought is not None:
            self.seek(self.sought, lambda: time.monotonic() - now < WINDING_FRAME)
        elif self._take_in_edits():
            self.step(0)
        elif refocused and self.preview.proxies.troops:
            self.preview.show(self._governor.lag)
            redraw_viewports(sidebar=False)
        elif had_markers:
            redraw_viewports(sidebar=False)

    def _run_game(self, seconds: float, speed: float) -> None:
        """Run the ticks that are due, and show the moment between the last two."""
        preview, governor = self.preview, self._governor
        with self.meter.timing("simulation"):
            self._take_in_edits()
            before, lag = preview.world.tick, governor.lag
            ticks = governor.run(seconds * speed, lambda: preview.advance(1))
        with self.meter.timing("posing"):
            preview.show(governor.lag)
        self.meter.note_frame(ticks + lag - governor.lag, speed)
        redraw_viewports(sidebar=before // 10 != preview.world.tick // 10)

    def _take_in_edits(self) -> bool:
        """False if the user has changed nothing."""
        edited = self.preview.take_in_edits()
        if self.preview.needs_seek:
            self.seek(self.preview.world.tick)
        return edited

    @gate.changing()
    def step(self, ticks: int) -> None:
        """Back, if they are negative."""
        if (ticks < 0 and self.preview.takes_orders) or self.sought is not None:
            self.wind_to(self.tick + ticks)
            return
        if self.preview.orders_are_edited:
            self.seek(self.tick)
        self._governor.settle()
        self._take_in_edits()
        self.preview.advance(max(ticks, 0))
        self.preview.show()
        redraw_viewports()

    def wind_to(self, tick: int) -> None:
        """Pause, and seek in the next frames, so that Blender answers meanwhile. Without a window, now."""
        self.paused, self.sought = True, max(tick, 0)
        if bpy.app.background:
            self.seek(self.sought)

    @gate.changing()
    def seek(self, tick: int, goes_on: Callable[[], bool] = lambda: True) -> None:
        cast = self.preview.proxies
        self._governor.settle()
        self.preview.seek(tick, goes_on)
        self.sought = tick if self.preview.world.tick < tick else None
        self.markers, self.planned_slots = [], None
        if self.preview.proxies is not cast:  # the units are others, or in other rows
            self.camera.restore()
            self.camera, self.groups, self._traces = PlayCamera(self.preview), {}, []
        self.preview.show()
        redraw_viewports()

    def take_over(self) -> None:
        if self.sought is not None or self.preview.orders_are_edited:
            self.seek(self.tick)
        self.preview.take_over()
        self._take_in_edits()
        self._traces = [entry for entry in self._traces if entry[0] <= self.tick]
        redraw_viewports()


current: Session | None = None
last_error = ""  # why the last preview ended, if it did not end well


def is_game() -> bool:
    """Whether something plays that is no audition."""
    return bool(current and current.preview.takes_orders)


@gate.changing()
def start(context: Context, scan: SceneScan, take: TakeProperties, kind: type[Preview] = Preview) -> Session:
    """The last preview has to be stopped before the survey is made."""
    global current, last_error
    last_error = ""
    try:
        current = Session(kind(scan, context.view_layer, take), paused=bpy.app.background)
    except BaseException:
        stage.sweep()
        raise
    status_hints.show(context)
    redraw_viewports()
    return current


@gate.changing()
def stop() -> bool:
    """End the preview, if one runs, and leave the scene as authored. True if that changed its takes."""
    global current
    ended, current = current, None
    kept = False
    try:
        if ended:
            with suppress(ReferenceError):  # its scene was deleted
                kept = ended.preview.end_take()
    finally:
        stage.sweep()
        if ended:
            for clean_up in ended.on_end:
                clean_up()
            ended.camera.restore()
            status_hints.hide()
            changes.note_edit()
            redraw_viewports()
    return kept


def stop_and_settle() -> bool:
    """As `stop`, but the last edits go into the take first.

    Blender reports the objects that come back as changed. That is ignored, or they would all be read again.
    """
    if not current:
        return stop()
    if current.preview.recording.reached:
        with suppress(Problem, ReferenceError):  # the edit cannot be played, or the scene was deleted
            current.preview.take_in_edits()
    view_layer: Any = bpy.context.view_layer
    view_layer.update()
    with changes.ignoring():
        kept = stop()
        view_layer.update()
    return kept


def stop_as_undo_step() -> None:
    """Without a step of its own, the new take would be lost with the next undo, and on quitting."""
    if stop_and_settle() and not bpy.app.background:
        _push_undo("RTS Take")


def _push_undo(name: str) -> None:
    """It also marks the file as changed, so Blender asks before quitting. A script may have no screen."""
    if bpy.ops.ed.undo_push.poll():  # type: ignore[call-arg]
        bpy.ops.ed.undo_push(message=name)


@contextmanager
def guard(operator: Any) -> Iterator[None]:
    """An error ends the preview, and is reported once."""
    global last_error
    try:
        yield
    except Exception as error:
        if isinstance(error, Problem):
            message = str(error)
        elif isinstance(error, ReferenceError):
            message = "The preview ended because its puppets or its scene were deleted."
        else:
            traceback.print_exc()
            message = f"The preview ended on an error: {type(error).__name__}: {error}"
        stop()
        last_error = message
        operator.report({"ERROR"}, message)
