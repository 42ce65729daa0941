"""The operators that add an Action Skill with its state in one step, and set the marker for a hit."""

from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, StringProperty
from bpy.types import Context, Event

from ...bridge.protocols import UnitTypeProperties
from ...bridge.rig.hit_marker import frame_at, mark_hit
from ...bridge.storage import wiring
from ...bridge.storage.rule_names import key_of
from ...core.base.known_names import label_of, suggest
from ...core.base.problem import Problem
from ...core.base.schema import LARGEST
from ...core.scenario.rules.skills import Skill
from ..common.operator import needs
from .editing import AnimationEdit, chosen_state
from .view import audition


def _actions(_operator: object, _context: Context, _text: str) -> list[str]:
    actions = bpy.data.actions
    return [action.name for action in actions]


class RTS_OT_add_skill(AnimationEdit):
    """Add an Action Skill with a state of its own. It replaces an attack whenever it is ready"""

    bl_idname = "rts.add_skill"
    bl_label = "Add Skill"
    bl_options = {"UNDO"}
    bl_property = "name"

    name: StringProperty(
        name="Name", description="Of its state, which may be there already", options={"SKIP_SAVE"}
    )
    action: StringProperty(
        name="Action", description="What the rig plays for it", search=_actions, options={"SKIP_SAVE"}
    )
    damage: FloatProperty(
        name="Damage", description="Of its blow", default=Skill.damage, min=0, max=LARGEST, precision=1
    )
    stun: FloatProperty(
        name="Stun",
        description="How long the victim is stunned",
        default=Skill.stun,
        min=0,
        max=LARGEST,
        unit="TIME_ABSOLUTE",
    )

    def invoke(self, context: Context, _event: Event) -> Any:
        return context.window_manager.invoke_props_dialog(self, width=380, confirm_text="Add")

    def edit(self, unit_type: UnitTypeProperties) -> None:
        actions = bpy.data.actions
        if self.action and self.action not in actions:
            raise Problem(self.action, "is no action of this file", suggest(self.action, actions.keys()))
        known = (wire for wire in wiring.wires(unit_type) if key_of(wire.name) == key_of(self.name))
        wire = next(known, None) or wiring.add_state(unit_type, self.name, "SKILLS")
        if self.action:
            wire.action = actions[self.action]
        skill = unit_type.skills.add()
        skill.state, skill.damage, skill.stun = wire.name, self.damage, self.stun
        unit_type.wire_index = unit_type.wiring.find(wire.name)
        unit_type.skill_index = len(unit_type.skills) - 1


class RTS_OT_mark_hit(AnimationEdit):
    """Put a pose marker named hit into the chosen state's action, at its Hit Time"""

    bl_idname = "rts.mark_hit"
    bl_label = "Add Hit Marker"

    remove: BoolProperty(options={"SKIP_SAVE"})

    @classmethod
    def description(cls, _context: Context, properties: Any) -> str:
        return "Take the marker out of the action" if properties.remove else cls.__doc__ or ""

    def edit(self, unit_type: UnitTypeProperties) -> None:
        wire = chosen_state(unit_type)
        if not wire.action:
            raise Problem(label_of(wire.name), "has no action", "Choose one in the list of states")
        mark_hit(wire.action, None if self.remove else frame_at(wire.action, wire.hit))


class RTS_OT_mark_hit_here(AnimationEdit):
    """Let the blow land at the frame that shows now. That sets a pose marker named hit in the action"""

    bl_idname = "rts.mark_hit_here"
    bl_label = "Mark Hit Here"

    @classmethod
    def poll(cls, context: Context) -> bool:
        clip = (running := audition()) and running.shown_clip()
        why_not = "Audition an attack, a skill or a job, and pause where it lands"
        return super().poll(context) and needs(cls, clip and clip.has_a_hit, why_not)

    def edit(self, _unit_type: UnitTypeProperties) -> None:
        if (running := audition()) and (clip := running.shown_clip()):
            mark_hit(clip.action, clip.frame)


CLASSES = (RTS_OT_add_skill, RTS_OT_mark_hit, RTS_OT_mark_hit_here)
