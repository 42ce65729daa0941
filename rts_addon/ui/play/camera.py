"""Moves the view during play: the RTS camera, and Switch Camera. `restore` gives the user's own back."""

import math
from typing import Any

import bpy
import numpy as np
from bpy.props import BoolProperty, FloatProperty
from bpy.types import RegionView3D, SpaceView3D, UILayout
from mathutils import Euler, Vector

from ...bridge.picking.raycaster import Ray, ground_location
from ...bridge.playback.game_preview import GamePreview
from ...bridge.playback.unit_camera import UnitCamera
from ...bridge.protocols import PlaybackProperties
from ...core.base.arrays import Floats
from ...core.base.geometry2d import to_pairs
from ..common.preferences import Section
from ..common.saved_view import SavedView
from ..common.unsaved_preferences import note_change

TILT = math.radians(42)  # from straight down
DISTANCES = 3, 150  # the nearest and the furthest, in heights of a middling unit
OVERVIEW = 2.0  # it goes at least so many times as far as the units are spread
CLIPPING = 1 / 200, 8  # the start and the least end, in distances from the ground
ZOOM_RATE = 3.0  # the factor in a second
FOLLOW_RATE = 6.0  # a second
VIEWPORT_SENSOR = 72  # millimetres
PANS = {"pan_up": 1j, "pan_down": -1j, "pan_left": -1, "pan_right": 1}
ZOOMS = {"zoom_in": -1, "zoom_out": 1}


class RTSCameraSettings(bpy.types.PropertyGroup):
    """The RTS camera's section of the preferences."""

    use: BoolProperty(
        name="RTS Camera",
        description="During play, look down on the game and pan it as in an RTS. Your view returns on Stop",
        update=note_change,
    )
    use_edges: BoolProperty(
        name="Pan at Edges",
        description="Pan while the pointer rests at an edge of the viewport",
        default=True,
        update=note_change,
    )
    pan_speed: FloatProperty(
        name="Pan Speed",
        description="How far it pans in a second, as a share of its distance from the ground",
        default=0.8,
        min=0.05,
        max=5,
        update=note_change,
    )


def _draw(layout: UILayout, settings: Any) -> None:
    layout.prop(settings, "use")
    column = layout.column()
    column.active = settings.use
    column.prop(settings, "use_edges")
    column.prop(settings, "pan_speed")


SECTION = Section("camera", "Camera", RTSCameraSettings, _draw)


class PlayCamera:
    """Drives the viewports' views during a game, and saves each before it first moves it.

    Directions and points on the ground are complex numbers, x + yj.
    """

    def __init__(self, preview: GamePreview) -> None:
        self._preview, self._unit_camera = preview, UnitCamera(preview)
        self.held: dict[str, str] = {}  # by key: the pan or zoom that it is held down for
        self._saved_views: dict[int, SavedView] = {}  # by the address of the space
        self._overhead: set[int] = set()  # the spaces that the RTS camera has taken over
        self._before_switch: SavedView | None = None

    def switched_space(self) -> int | None:
        """The address of the space that looks through a unit."""
        return self._before_switch.address if self._before_switch else None

    def look_through(self, space: SpaceView3D) -> None:
        """Call after every change of the game. It starts, follows and ends what Switch Camera asks for."""
        name = self._preview.looking_through
        if self._before_switch and not (name and self.switched_space() == space.as_pointer()):
            self._before_switch.restore()
            self._before_switch = None
        if not name:
            return
        self._before_switch = self._before_switch or SavedView.of(space)
        seen, view = self._unit_camera.view_of(name), self._take_view(space)
        view.view_perspective = "PERSP"
        view.view_rotation, view.view_distance = seen.rotation, seen.size
        view.view_location = seen.position + seen.rotation @ Vector((0, 0, -seen.size))
        lens = VIEWPORT_SENSOR / 2 / math.tan(seen.angle / 2)
        for key, value in (
            ("lens", min(lens, 250)),
            ("clip_start", min(space.clip_start, seen.size / 50)),
        ):
            if not math.isclose(getattr(space, key), value, rel_tol=1e-4):
                setattr(space, key, value)

    def steer(self, space: SpaceView3D, seconds: float, edge: complex, playback: PlaybackProperties) -> None:
        """One frame of the RTS camera. `edge` is the way in which the pointer pushes."""
        settings = SECTION.values()
        if not settings.use or self._before_switch:
            return
        view = self._take_view(space)
        if space.as_pointer() not in self._overhead or view.view_perspective == "CAMERA":
            self._overhead.add(space.as_pointer())
            self._look_down(view)
        if zoom := sum(ZOOMS.get(action, 0) for action in self.held.values()):
            view.view_distance = self._clamp_distance(view.view_distance * ZOOM_RATE ** (zoom * seconds))
        _clip_to(space, view.view_distance)
        here = complex(*view.view_location.xy)
        push = sum(PANS.get(action, 0) for action in self.held.values())
        if not push and settings.use_edges:
            push = edge
        if push:
            if playback.follow:  # setting it redraws the whole window
                playback.follow = False
            right = complex(*(view.view_rotation @ Vector((1, 0, 0))).xy)
            self._aim(
                view, here + push / abs(push) * right * settings.pan_speed * view.view_distance * seconds
            )
        elif (
            playback.follow and (goal := self._middle_of_selection()) is not None and abs(goal - here) > 1e-3
        ):
            self._aim(
                view, goal + (here - goal) * math.exp(-FOLLOW_RATE * seconds), self._floor_of_selection()
            )

    def centre(self, space: SpaceView3D) -> None:
        """Centre the view on the selection."""
        if not self._before_switch and (goal := self._middle_of_selection()) is not None:
            view = self._take_view(space)
            if view.view_perspective == "CAMERA":
                self._look_down(view)
            self._aim(view, goal, self._floor_of_selection())

    def restore(self) -> None:
        while self._saved_views:
            self._saved_views.popitem()[1].restore()

    def _take_view(self, space: SpaceView3D) -> RegionView3D:
        if space.as_pointer() not in self._saved_views:
            self._saved_views[space.as_pointer()] = SavedView.of(space)
        return space.region_3d

    def _look_down(self, view: RegionView3D) -> None:
        """Look down on the ground that was in the middle of the view, from the same side."""
        view.update()
        eye, rotation, _ = view.view_matrix.inverted().decompose()
        point = ground_location(self._preview, Ray(eye, rotation @ Vector((0, 0, -1))))
        right = rotation @ Vector((1, 0, 0))
        view.view_perspective = "PERSP"
        view.view_rotation = Euler((TILT, 0, math.atan2(right.y, right.x))).to_quaternion()
        x, y, z = point or self._positions().mean(axis=0)
        self._aim(view, complex(x, y), z)
        view.view_distance = self._clamp_distance((eye - view.view_location).length)

    def _aim(self, view: RegionView3D, point: complex, z: float | None = None) -> None:
        """Look at a point on the floor nearest to `z`. By default it keeps to the floor that it looks at."""
        world, spot = self._preview.world, to_pairs([point])
        if not (terrain := world.scenario.terrain).grid:
            spot = np.clip(spot, *to_pairs(terrain.corners))
        view.view_location = world.on_ground(spot, view.view_location.z if z is None else z)[0]

    def _positions(self) -> Floats:
        """Those of all units and buildings, or else the middle of the map."""
        preview = self._preview
        if (in_play := preview.world.units.serial >= 0).any():
            return preview.render_state.position[in_play]
        ground = preview.world.ground.surface
        return preview.world.on_ground(to_pairs([(ground.low + ground.high) / 2]))

    def _selected_positions(self) -> Floats:
        building = self._preview.building
        return (
            np.array([building.position])
            if building
            else self._preview.render_state.position[self._preview.selected]
        )

    def _floor_of_selection(self) -> float:
        return float(np.median(self._selected_positions()[:, 2]))

    def _clamp_distance(self, distance: float) -> float:
        nearest, furthest = np.multiply(DISTANCES, self._preview.unit_height)
        spread = math.hypot(*map(np.ptp, self._positions().T[:2]))
        return float(np.clip(distance, nearest, max(furthest, OVERVIEW * spread)))

    def _middle_of_selection(self) -> complex | None:
        positions = self._selected_positions()[:, :2]
        return complex(*positions.mean(axis=0)) if len(positions) else None


def _clip_to(space: SpaceView3D, distance: float) -> None:
    """Fit the clipping range to the distance. It moves in steps, since each change redraws the window."""
    start, end = (share * distance for share in CLIPPING)
    if not start / 2 < space.clip_start < start * 2:
        space.clip_start = start
    if space.clip_end < end:
        space.clip_end = 2 * end
