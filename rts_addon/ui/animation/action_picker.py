"""The search popup that gives a state its action, and the short labels by which long names are told apart."""

from functools import lru_cache
from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event

from ...bridge.protocols import UnitTypeProperties
from ...core.base.problem import Problem
from ...core.view.short_labels import short_labels
from .editing import AnimationEdit
from .view import subject_type

POPUP_LETTERS = 36
NO_ACTION = " "  # an item's identifier may not be empty

_labels = lru_cache(maxsize=4)(short_labels)
_items: list[tuple[str, str, str]] = []  # Blender keeps no hold on the strings of a list made on demand


def action_labels(letters: int) -> dict[str, str]:
    """Return a label for each of the file's actions, by its full name."""
    return _labels(tuple(action.name_full for action in bpy.data.actions), letters)


def _action_items(_operator: object, _context: Context) -> list[tuple[str, str, str]]:
    labels = action_labels(POPUP_LETTERS).items()
    _items[:] = [(NO_ACTION, "None", ""), *((name, label, name) for name, label in labels if name[0] != ".")]
    return _items


class RTS_OT_pick_action(AnimationEdit):
    """Choose the action that this state plays"""

    bl_idname = "rts.pick_action"
    bl_label = "Choose Action"
    bl_property = "action"

    state: StringProperty(name="State", description="The state's name", options={"SKIP_SAVE"})
    action: EnumProperty(name="Action", description="What the rig plays in it", items=_action_items)

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        unit_type = subject_type(context)
        wire = unit_type and unit_type.wiring.get(properties.state)
        return f"{wire.action.name}. Click to choose another" if wire and wire.action else str(cls.__doc__)

    def invoke(self, context: Context, _event: Event) -> Any:
        context.window_manager.invoke_search_popup(self)
        return {"INTERFACE"}

    def edit(self, unit_type: UnitTypeProperties) -> None:
        if (index := unit_type.wiring.find(self.state)) < 0:
            raise Problem(self.state, f"is no state of {unit_type.name}")
        chosen = next((action for action in bpy.data.actions if action.name_full == self.action), None)
        unit_type.wire_index, unit_type.wiring[index].action = index, chosen


CLASSES = (RTS_OT_pick_action,)
