"""Marks the preferences as changed.

Blender keeps an `update` function, and so its module, until after Python has shut down. If that module holds
bpy, 4.2 crashes on exit, so this one imports nothing of it.
"""

from bpy.types import Context


def note_change(_owner: object, context: Context) -> None:
    """For `update`: without it, Blender does not save a change inside a section."""
    context.preferences.is_dirty = True
