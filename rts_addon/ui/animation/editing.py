"""The operators that add and remove a unit type's states, transitions, variants and props."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Event

from ...bridge.blender.change_tracker import changes
from ...bridge.graph.sync import sync_if_shown
from ...bridge.protocols import UnitTypeProperties, WireProperties
from ...bridge.storage import wiring
from ...core.base.problem import Problem
from ...core.scenario.animation.states import TRANSITIONS, USUAL_STATES, Transition, on_request
from ..common.operator import ReportingOperator, needs
from ..common.redraw import redraw_viewports
from ..properties.animation import MACHINE_ITEMS
from .view import active, subject_type


class AnimationEdit(ReportingOperator):
    """An undoable edit of the unit type that the panels are about. Subclasses write `edit`."""

    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        unit_type = subject_type(context)
        return needs(cls, unit_type and unit_type.is_editable, "Select a unit whose type can be edited")

    def run(self, context: Context) -> None:
        unit_type = subject_type(context)
        wiring.add_missing_wires(unit_type)
        self.edit(unit_type)
        sync_if_shown(unit_type)
        changes.note_edit()
        redraw_viewports()

    def edit(self, unit_type: UnitTypeProperties) -> None:
        raise NotImplementedError


def chosen_state(unit_type: UnitTypeProperties) -> WireProperties:
    if wire := active(unit_type.wiring, unit_type.wire_index):
        return wire
    raise Problem(unit_type.name, "no state is chosen", "Click one in the list")


class RTS_OT_add_state(AnimationEdit):
    """Add a state of your own. It shows when a job or a skill names it, until you change its transition"""

    bl_idname = "rts.add_state"
    bl_label = "Add State"
    bl_options = {"UNDO"}
    bl_property = "name"

    name: StringProperty(name="Name", description="What jobs, skills and transitions call it")
    machine: EnumProperty(name="Machine", description="The machine that it is part of", items=MACHINE_ITEMS)

    def invoke(self, context: Context, _event: Event) -> Any:
        return context.window_manager.invoke_props_dialog(self, confirm_text="Add")

    def edit(self, unit_type: UnitTypeProperties) -> None:
        wiring.add_state(unit_type, self.name, self.machine)
        unit_type.wire_index = len(unit_type.wiring) - 1
        unit_type.transition_index = len(unit_type.transitions) - 1


class RTS_OT_remove_state(AnimationEdit):
    """Remove the chosen state, and its transitions"""

    bl_idname = "rts.remove_state"
    bl_label = "Remove State"

    @classmethod
    def poll(cls, context: Context) -> bool:
        if not super().poll(context):
            return False
        wire = active(subject_type(context).wiring, subject_type(context).wire_index)
        return needs(cls, wire and wire.name not in USUAL_STATES, "Only a state of your own can be removed")

    def edit(self, unit_type: UnitTypeProperties) -> None:
        wiring.remove_state(unit_type, chosen_state(unit_type).name)
        unit_type.wire_index = unit_type.wiring.find("idle")


class RTS_OT_add_transition(AnimationEdit):
    """Add a transition from the chosen state"""

    bl_idname = "rts.add_transition"
    bl_label = "Add Transition"

    def edit(self, unit_type: UnitTypeProperties) -> None:
        name = chosen_state(unit_type).name
        in_main = wiring.machines_of(unit_type).all_states()[name].machine == "main"
        if name == "idle":
            new = Transition(name, "walk", ("moving",), priority=10)
        else:  # which changes nothing until it is edited
            new = Transition(name, "idle" if in_main else None)
        wiring.store_transition(unit_type, new)
        unit_type.transition_index = len(unit_type.transitions) - 1


class RTS_OT_remove_transition(AnimationEdit):
    """Remove the chosen transition"""

    bl_idname = "rts.remove_transition"
    bl_label = "Remove Transition"

    def edit(self, unit_type: UnitTypeProperties) -> None:
        if active(unit_type.transitions, unit_type.transition_index):
            unit_type.transitions.remove(unit_type.transition_index)
        unit_type.transition_index = min(unit_type.transition_index, len(unit_type.transitions) - 1)


class RTS_OT_reset_transitions(AnimationEdit):
    """Go back to the usual transitions, with one into each state of your own"""

    bl_idname = "rts.reset_transitions"
    bl_label = "Reset Transitions"

    def edit(self, unit_type: UnitTypeProperties) -> None:
        own = [on_request(name) for name in wiring.state_names(unit_type) if name not in USUAL_STATES]
        unit_type.transitions.clear()
        for transition in (*TRANSITIONS, *own):
            wiring.store_transition(unit_type, transition)
        unit_type.transition_index = 0


class RTS_OT_edit_state_list(AnimationEdit):
    """Add to the chosen state's variants or props, or remove one"""

    bl_idname = "rts.edit_state_list"
    bl_label = "Edit State"

    items: EnumProperty(items=[("variants", "Variants", ""), ("props", "Props", "")])
    remove: IntProperty(default=-1, options={"SKIP_SAVE"})

    @classmethod
    def description(cls, _context: Context, properties: Any) -> str:
        if properties.remove >= 0:
            return "Take this off the state's list"
        if properties.items == "props":
            return "Add an object that shows in this state, and is hidden in those that do not list it"
        return "Add another action for this state. Units draw among them by weight"

    def edit(self, unit_type: UnitTypeProperties) -> None:
        items = getattr(chosen_state(unit_type), self.items)
        if self.remove < 0:
            items.add()
        elif self.remove < len(items):
            items.remove(self.remove)


class RTS_OT_use_action(AnimationEdit):
    """Give the chosen state this action"""

    bl_idname = "rts.use_action"
    bl_label = "Use Action"

    name: StringProperty()
    as_variant: BoolProperty(options={"SKIP_SAVE"})

    @classmethod
    def description(cls, _context: Context, properties: Any) -> str:
        if properties.as_variant:
            return f"Add {properties.name} as a variant"
        return f"Use {properties.name} for this state"

    def edit(self, unit_type: UnitTypeProperties) -> None:
        wire, action = chosen_state(unit_type), bpy.data.actions.get(self.name)
        if not action:
            raise Problem(self.name, "there is no such action any more", "Pick one in the list of states")
        if wire.action and wire.action.name not in wire.others.splitlines():
            wire.others += f"\n{wire.action.name}"
        (wire.variants.add() if self.as_variant else wire).action = action
        wire.doubt = ""


class RTS_OT_choose_state(bpy.types.Operator):
    """Show this state's settings"""

    bl_idname = "rts.choose_state"
    bl_label = "Choose State"
    bl_options = {"INTERNAL"}

    name: StringProperty()

    def execute(self, context: Context) -> Any:
        if unit_type := subject_type(context):
            unit_type.wire_index = unit_type.wiring.find(self.name)
        return {"FINISHED"}


CLASSES = (
    RTS_OT_add_state,
    RTS_OT_remove_state,
    RTS_OT_add_transition,
    RTS_OT_remove_transition,
    RTS_OT_reset_transitions,
    RTS_OT_edit_state_list,
    RTS_OT_use_action,
    RTS_OT_choose_state,
)
