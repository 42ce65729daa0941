"""Helpers that declare properties whose edits a running preview takes in at once."""

from collections.abc import Callable
from typing import Any

from bpy.props import CollectionProperty, FloatProperty
from bpy.types import Context

from ....bridge.blender.change_tracker import changes
from ....core.base.known_names import label_of
from ....core.base.schema import LARGEST
from ...common.redraw import redraw_viewports

# Enum numbers are stored in files.
JOBS = [
    (name.upper(), label_of(name), description, number)
    for name, description, number in (
        ("harvest", "Pick food from it, as from a berry bush", 1),
        ("chop_wood", "Chop wood from it, as from a tree", 2),
        ("mine", "Mine minerals from it", 4),
        ("gather", "Pick it up, as a loose chunk of wood, food or mineral", 8),
    )
]


def note_edit(_owner: Any, _context: Context) -> None:
    changes.note_edit()
    redraw_viewports()


def setting(kind: Callable[..., Any], name: str, description: str, **more: Any) -> Any:
    """Return a property that cannot be animated, can be overridden, and reports its edits."""
    defaults = {"options": set(), "override": {"LIBRARY_OVERRIDABLE"}, "update": note_edit}
    return kind(name=name, description=description, **defaults | more)


def amount(name: str, description: str, default: float, soft_max: float, **more: Any) -> Any:
    limits = {"min": 0, "max": LARGEST, "soft_max": soft_max, "precision": 1, "step": 10}
    return setting(FloatProperty, name, description, default=default, **limits | more)


def seconds(name: str, description: str, default: float, **more: Any) -> Any:
    return amount(name, description, default, 60, unit="TIME_ABSOLUTE", precision=3, **more)


def length(name: str, description: str, unit: str = "LENGTH", **more: Any) -> Any:
    return setting(FloatProperty, name, description, unit=unit, **{"min": 0, "max": LARGEST / 100} | more)


def entries(kind: type, name: str, description: str) -> Any:
    """Return a list property. It has no update callback, so whatever adds or removes calls `note_edit`."""
    override: Any = {"LIBRARY_OVERRIDABLE", "USE_INSERTION", "NO_PROPERTY_NAME"}
    return CollectionProperty(type=kind, name=name, description=description, override=override)


def numbered(*items: tuple[str, str, str]) -> list[tuple[str, str, str, int]]:
    """Number enum items by their position. Files store the numbers, so a new item goes at the end."""
    return [(*item, number) for number, item in enumerate(items)]
