"""Decides which objects the panels are about: the game's selection, or else Blender's."""

from typing import Any

from bpy.types import Context, Object

from ...bridge.blender.hierarchy import UNIT_ROLES, owner_of, role_of
from . import session


def subject(context: Context) -> Any:
    """The first unit selected in the game, or else the active object or what that is part of."""
    if (running := session.game()) and (row := running.first_selected) is not None:
        found = running.preview.object_of(row)
        if found:
            return found
    if (
        running
        and (building := running.preview.building)
        and (found := running.preview.staged.buildings.models.object_of(building))
    ):
        return found
    active = context.view_layer.objects.active
    return active and (owner_of(active) or active)


def subject_is_selected(context: Context) -> bool:
    """Whether the panels are about Blender's selection, and not the game's."""
    running = session.game()
    return bool(context.view_layer.objects.selected) and not (running and running.preview.selected.any())


def chosen_objects(context: Context) -> list[Object]:
    return (
        list(context.view_layer.objects.selected) if subject_is_selected(context) else selected_units(context)
    )


def subject_unit(context: Context) -> Any:
    obj = subject(context)
    return obj if obj and role_of(obj) in UNIT_ROLES else None


def selected_units(context: Context) -> list[Object]:
    """Each tagged object once, however many of its army are selected."""
    if (running := session.game()) and (rows := running.selected_per_object):
        return list(dict.fromkeys(filter(None, map(running.preview.object_of, rows))))
    owners = dict.fromkeys(map(owner_of, context.view_layer.objects.selected))
    return [obj for obj in owners if obj and role_of(obj) in UNIT_ROLES]
