"""Lets the baked scene and its compositor play the same actions as the authored ones."""

from bpy.types import ID, Action

from ..blender.versions import HAS_SLOTS


def active_action(block: ID) -> Action | None:
    return block.animation_data.action if block.animation_data else None


def share_action(source: ID, target: ID) -> None:
    """Give the target the source's active action and slot, or no action if the source has none."""
    playing = source.animation_data
    if playing and playing.action:
        animation = target.animation_data_create()
        animation.action = playing.action
        if HAS_SLOTS:
            animation.action_slot = playing.action_slot
    elif target.animation_data:
        target.animation_data.action = None
