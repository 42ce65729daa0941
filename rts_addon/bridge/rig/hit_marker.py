"""Reads and writes the pose marker that gives the frame of an action at which its hit lands."""

from bpy.types import Action, TimelineMarker

from ...core.base.problem import Problem
from ..blender.change_tracker import changes
from ..protocols import WireProperties

NAME = "hit"


def hit_marker(action: Action) -> TimelineMarker | None:
    return next((marker for marker in action.pose_markers if marker.name.strip().lower() == NAME), None)


def frame_at(action: Action, share: float) -> int:
    start, end = action.frame_range
    return round(start + share * (end - start))


def hit_share(wire: WireProperties) -> float:
    """Return the fraction of the state's first action at which the hit lands."""
    if not wire.action or not (marker := hit_marker(wire.action)):
        return wire.hit
    start, end = wire.action.frame_range
    return min(max((marker.frame - start) / max(end - start, 1), 0), 1)


def mark_hit(action: Action, frame: int | None) -> None:
    """Put the hit marker on this frame, or remove it for None."""
    if not action.is_editable:
        raise Problem(action.name, "is linked from a library", "Set the state's Hit Time instead")
    marker = hit_marker(action)
    if frame is not None:
        (marker or action.pose_markers.new(NAME)).frame = frame
    elif marker:
        action.pose_markers.remove(marker)
    changes.note_edit()
