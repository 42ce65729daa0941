"""The property groups of playback: the overlays' switches, and the running game's speed and time."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty
from bpy.types import Context

from ...bridge.protocols import PlaybackProperties
from ...core.base.clock import DT, to_ticks
from ...core.base.known_names import label_of
from ...core.scenario.rule_registry import Rules
from ..common.pages import PAGE_ITEMS
from ..play import session
from .common.live_property import setting

SLIDER_ENDS = (5, 10, 15, 20, 30, 45, 60, 90, 120, 180, 240, 300, 450, 600, 900, 1200, 1800, 2700, 3600, 7200)

# Blender keeps no hold on the strings of a list that is made on demand.
_items: dict[str, tuple[str, str, str]] = {}


def _formations() -> list[str]:
    return list((session.current.preview.world.rules if session.current else Rules()).formations)


def _formation_items(_owner: object, _context: Context) -> list[tuple[str, str, str]]:
    return [_items.setdefault(name, (name, label_of(name), "")) for name in _formations()]


def _get_formation(playback: PlaybackProperties) -> int:
    names = _formations()
    return names.index(playback.formation_name) if playback.formation_name in names else 0


def _set_formation(playback: PlaybackProperties, index: int) -> None:
    playback.formation_name = _formations()[index]


def _length() -> int:
    running = session.game()
    return max(running.preview.recording.length, running.tick, 1) if running else 1


def _get_time(_playback: PlaybackProperties) -> float:
    running = session.game()
    return running.tick * DT if running else 0


def _set_time(_playback: PlaybackProperties, seconds: float) -> None:
    if running := session.game():
        running.request_seek(to_ticks(seconds))


def _scrub(playback: PlaybackProperties, seconds: float) -> None:
    _set_time(playback, min(seconds, _length() * DT))


def time_slider(length: float) -> str:
    """Return the name of the slider that suits a play of so many seconds."""
    return f"slider_{next((end for end in SLIDER_ENDS if end >= length), SLIDER_ENDS[-1])}"


def _time_slider(end: int) -> Any:
    return FloatProperty(
        name="Time",
        description="Drag to go to any moment of the take, or type its seconds",
        min=0,
        max=10**6,
        soft_max=end,
        precision=2,
        unit="TIME_ABSOLUTE",
        get=_get_time,
        set=_scrub,
    )


class RTSOverlays(bpy.types.PropertyGroup):
    """`Scene.rts.overlays`: a switch for each overlay."""

    roles: setting(BoolProperty, "Roles", "Show each object's role and radius while authoring", default=True)
    walkable: setting(
        BoolProperty,
        "Walkable Ground",
        "Before Play, fill the ground on which the active unit can stand, coloured by island and by speed",
    )
    health: setting(
        BoolProperty, "Health Bars", "Show the health of selected and wounded units", default=True
    )
    numbers: setting(BoolProperty, "Damage Numbers", "Show every change of health and stock", default=True)
    sight: setting(
        BoolProperty, "Team Sight", "Shade the ground that the commanded team and its allies do not see"
    )
    fog: setting(
        BoolProperty,
        "Fog of War",
        "Also hide the units and buildings that they do not see. The play and its bake stay the same",
    )
    readout: setting(
        BoolProperty,
        "Frame Readout",
        "Show where the time of a frame goes, and how many units are rigs and how many instances",
        default=True,
    )
    order: setting(BoolProperty, "Chosen Order", "Show the order that is chosen in the list", default=True)
    tracks: setting(
        BoolProperty,
        "Tracks",
        "Draw where units went: white in the reference, and in their team's colour in the compared take",
        default=True,
    )
    ghosts: setting(
        BoolProperty,
        "Ghosts",
        "During play, show where the reference's units were at that time",
        default=True,
    )
    mesh: setting(BoolProperty, "Navigation Mesh", "Show where units can walk")
    paths: setting(BoolProperty, "Paths", "Show the way that each unit has left to go")
    slots: setting(BoolProperty, "Formation Slots", "Show where each unit is going to stand")
    separation: setting(BoolProperty, "Separation", "Show how each unit is pushed by its neighbours")
    steering: setting(BoolProperty, "Steering", "Show where each unit steers")
    click: setting(
        BoolProperty,
        "Click Ray",
        "Inspect each click: draw its ray, and say what it met and why that won or lost",
    )
    unit: setting(
        BoolProperty, "Vision", "Draw how far the selected unit sees, whom it sees and what its job is about"
    )


# A slider's range is fixed when it is registered, so there is one for each of these lengths.
_TimeSliders: Any = type(
    "_TimeSliders", (), {"__annotations__": {time_slider(end): _time_slider(end) for end in SLIDER_ENDS}}
)


class RTSPlayback(_TimeSliders, bpy.types.PropertyGroup):
    """`WindowManager.rts`: the sidebar's page, and the running game's transport. No file keeps these."""

    page: EnumProperty(name="Page", description="Which panels the sidebar shows", items=PAGE_ITEMS)
    speed: FloatProperty(
        name="Speed", description="How fast game time runs", default=1, min=0.05, max=16, soft_max=4
    )
    time: FloatProperty(
        name="Time",
        description="The moment of the play that shows. Changing it pauses, and goes there",
        min=0,
        max=10**6,
        step=10,
        unit="TIME_ABSOLUTE",
        get=_get_time,
        set=_set_time,
    )
    formation: EnumProperty(
        name="Formation",
        description="The formation of the next move",
        items=_formation_items,
        get=_get_formation,
        set=_set_formation,
    )
    formation_name: StringProperty()
    show_trials: BoolProperty(
        name="Earlier Trials",
        description="Also list older plays that were not named, pinned or baked",
    )
    follow: BoolProperty(
        name="Follow", description="Keep the selection in the middle of the view, until you pan"
    )


CLASSES = (RTSOverlays, RTSPlayback)
