"""A property that a running preview takes in at once."""

from collections.abc import Callable
from typing import Any

from ...bridge.changes import changes
from ...core.schema import label_of
from ..redraw import redraw_viewports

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


def note_edit(_owner: Any, _context: Any) -> None:
    changes.note_edit()
    redraw_viewports()


def setting(kind: Callable[..., Any], name: str, description: str, **more: Any) -> Any:
    defaults = {"options": set(), "override": {"LIBRARY_OVERRIDABLE"}, "update": note_edit}
    return kind(name=name, description=description, **defaults | more)
