"""What the animator's panels are about: the unit type, the audition, and view settings that no file keeps."""

from typing import Any, TypeVar

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty
from bpy.types import Context

from ...bridge.authoring.tagging import UNIT_TYPE
from ...bridge.playback.audition import Audition
from ...bridge.protocols import AnimationViewProperties, PropertyList
from ...core.animation.animator import AnimatorStatus
from ..common.redraw import redraw_viewports
from ..play import session
from ..play.panel_subject import subject_unit

Item = TypeVar("Item")

_GRAPH = "Draw the unit's state machines in the viewport. During play, what they do is lit up"


def _redraw(_view: AnimationViewProperties, _context: Context) -> None:
    redraw_viewports()


def _set_pace(view: AnimationViewProperties, _context: Context) -> None:
    if running := audition():
        running.driver.pace = view.pace


def _set_ground(view: AnimationViewProperties, _context: Context) -> None:
    if running := audition():
        running.choose_ground(view.ground)
        running.show()
        redraw_viewports()


class RTSAnimationView(bpy.types.PropertyGroup):
    """The state graph's switches and the audition's pace and ground, on the window manager."""

    show_graph: BoolProperty(name="Graph", description=_GRAPH, options=set(), update=_redraw)
    show_audition_graph: BoolProperty(
        name="Graph", description=_GRAPH, default=True, options=set(), update=_redraw
    )
    pace: FloatProperty(
        name="Pace",
        description="How fast the ground goes by, in times the speed of the gait's own stride",
        default=1,
        min=0.1,
        max=5,
        options=set(),
        update=_set_pace,
    )
    ground: EnumProperty(
        name="Ground",
        description="What goes by under the rig, to see where foot IK puts its feet",
        items=[
            ("FLAT", "Flat", "Level ground", 0),
            ("SLOPE_UP", "Uphill", "A slope of 25 degrees that rises ahead", 1),
            ("SLOPE_DOWN", "Downhill", "A slope of 25 degrees that falls ahead", 2),
            ("STAIRS_UP", "Upstairs", "Stairs that suit its legs, and rise ahead", 3),
            ("STAIRS_DOWN", "Downstairs", "Stairs that suit its legs, and fall ahead", 4),
        ],
        options=set(),
        update=_set_ground,
    )


def audition() -> Audition | None:
    running = session.audition()
    return running.preview if running else None


def graph_switch() -> str:
    """Return the name of the property that shows the graph now. An audition has its own."""
    return "show_audition_graph" if audition() else "show_graph"


def subject_type(context: Context) -> Any:
    """Return the unit type that a Node Editor shows, and elsewhere the selected unit's."""
    return edited_type(context) or selected_type(context)


def edited_type(context: Context) -> Any:
    tree = getattr(context.space_data, "edit_tree", None)
    return tree if tree and tree.bl_idname == UNIT_TYPE else None


def selected_type(context: Context) -> Any:
    unit = subject_unit(context)
    return unit.rts.unit_type if unit else None


def animator_status() -> AnimatorStatus | None:
    """Return the animator status of the unit on audition, or of the first that is selected in the game."""
    if running := audition():
        return running.driver.reading(0, running.driver.tick)
    if (game := session.game()) and (row := game.first_selected) is not None:
        return game.preview.world.animator_status(row)
    return None


def active(items: PropertyList[Item], index: int) -> Item | None:
    """Return a list's active item, or None if the index is out of range."""
    return items[index] if 0 <= index < len(items) else None


CLASSES = (RTSAnimationView,)
