"""The Animation panel, which lists a unit type's states, and the State sub-panel with one's settings."""

from typing import NamedTuple

import bpy
from bpy.types import Context, UILayout

from ...bridge.protocols import UnitTypeProperties, WireProperties
from ...bridge.rig.hit_marker import hit_marker
from ...bridge.storage.wiring import has_a_hit, state_meant, states_of, wired_clips, wires
from ...core.base.known_names import label_of
from ...core.scenario.animation.states import MACHINES, OPTIONAL_STATES, USUAL_STATES, State, fallback_state
from ..common.list_widgets import fields
from ..common.panel import SidebarPanel, optional_value, paragraph
from ..common.translation import own_layout
from .action_picker import action_labels
from .view import active, animator_status, graph_switch, subject_type

MAX_ROWS = 17  # the optional states come last, and are reached by scrolling
ROW_LETTERS = 16  # of an action's name that fit in the list
MACHINE_ICONS = {"main": "ARMATURE_DATA", "skills": "SOLO_OFF", "status": "HEART"}


class _Row(NamedTuple):
    """What the list shows of a state, besides its name and action."""

    icon: str
    placeholder: str  # in place of an action
    is_lit: bool


_rows: dict[str, _Row] = {}  # by state


def action_placeholders(unit_type: UnitTypeProperties, states: dict[str, State]) -> dict[str, str]:
    """Return, by state, what its field says while it has no action."""
    wired, found = wired_clips(unit_type), {}
    for name in states:
        shown = None if name == "death" else fallback_state(name, wired, states)
        instead = "Optional" if name in OPTIONAL_STATES else f"Uses {label_of(shown)}" if shown else "None"
        found[name] = "Variants" if shown == name else instead
    return found


def _cache_rows(unit_type: UnitTypeProperties, states: dict[str, State]) -> None:
    placeholders, status = action_placeholders(unit_type, states), animator_status()
    _rows.clear()
    for wire in wires(unit_type):
        name = wire.name
        icon = "QUESTION" if wire.doubt and wire.action else MACHINE_ICONS[states[name].machine]
        _rows[name] = _Row(icon, placeholders[name], bool(status and name in status.active))


class RTS_UL_states(bpy.types.UIList):
    def draw_item(
        self,
        _context: Context,
        layout: UILayout,
        _unit_type: UnitTypeProperties,
        wire: WireProperties,
        _icon: int,
        _owner: object,
        _active: str,
        _index: int = 0,
        _flag: int = 0,
    ) -> None:
        layout = own_layout(layout)
        if not (shown := _rows.get(wire.name)):
            return
        split = layout.split(factor=0.38, align=True)
        split.label(text=label_of(wire.name), icon=shown.icon, translate=False)
        row = split.row(align=True)
        cell = row.row(align=True)
        cell.active = bool(wire.action)
        text = action_labels(ROW_LETTERS)[wire.action.name_full] if wire.action else shown.placeholder
        cell.operator("rts.pick_action", text=text, translate=False).state = wire.name
        row.operator("rts.audition", text="", icon="PLAY", depress=shown.is_lit).state = wire.name

    def filter_items(
        self, _context: Context, unit_type: UnitTypeProperties, _name: str
    ) -> tuple[list[int], list[int]]:
        """Blender asks this before it draws the rows, so what they share is worked out here."""
        states = states_of(unit_type)
        _cache_rows(unit_type, states)
        place = {name: index for index, name in enumerate(states)}
        names = [wire.name for wire in unit_type.wiring]
        keys = [(wire.name in OPTIONAL_STATES, place.get(wire.name, len(place))) for wire in unit_type.wiring]
        ranked = sorted(range(len(names)), key=keys.__getitem__)
        shown = [
            self.bitflag_filter_item if self.filter_name.lower() in name.lower() else 0 for name in names
        ]
        return shown, [ranked.index(index) for index in range(len(names))]


class UnitTypeAnimationPanel(SidebarPanel):
    """A panel that shows only while the subject is a unit with a type."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and bool(subject_type(context))


class RTS_PT_animation(UnitTypeAnimationPanel):
    bl_label = "Animation"
    bl_order = 25
    pages = ("ANIMATION",)

    def fill(self, context: Context, layout: UILayout) -> None:
        unit_type = subject_type(context)
        row = layout.row(align=True)
        row.use_property_split = False
        row.operator("rts.auto_wire", icon="LINKED")
        row.prop(context.window_manager.rts_animation, graph_switch(), icon="OVERLAY")
        row.operator("rts.edit_graph", text="Nodes", icon="NODETREE")
        column = layout.column(align=True)
        column.use_property_split = False
        rows = min(sum(wire.name not in OPTIONAL_STATES for wire in unit_type.wiring), MAX_ROWS)
        column.template_list("RTS_UL_states", "", unit_type, "wiring", unit_type, "wire_index", rows=rows)
        row = column.row(align=True)
        row.operator("rts.add_state", icon="ADD")
        row.operator("rts.add_skill", icon="SOLO_OFF")
        row.operator("rts.remove_state", text="", icon="REMOVE")
        _draw_guesses(context, layout, unit_type)


def _draw_guesses(context: Context, layout: UILayout, unit_type: UnitTypeProperties) -> None:
    wire = active(unit_type.wiring, unit_type.wire_index)
    if wire and wire.doubt and wire.action:
        box = layout.box().column(align=True)
        paragraph(
            context, box, f"{label_of(wire.name)}: {wire.action.name.rpartition('|')[2]}? {wire.doubt}."
        )
        box.separator()
        box.operator("rts.use_action", text="Keep It", icon="CHECKMARK").name = wire.action.name
        _other_actions(box, wire)
    elif any(wire.doubt and wire.action for wire in unit_type.wiring):
        layout.label(text="A guess: click it to see others", icon="QUESTION")


def _other_actions(layout: UILayout, wire: WireProperties, heading: str = "") -> None:
    in_use = {clip.action.name for clip in (wire, *wire.variants) if clip.action}
    others = [name for name in wire.others.splitlines() if name in bpy.data.actions and name not in in_use]
    if others and heading:
        layout.label(text=heading)
    for name in others:
        row = layout.row(align=True)
        row.operator("rts.use_action", text=name.rpartition("|")[2], translate=False).name = name
        button = row.operator("rts.use_action", text="", icon="ADD")
        button.name, button.as_variant = name, True


class AnimationSubPanel(UnitTypeAnimationPanel):
    """A sub-panel of the Animation panel."""

    bl_parent_id = "RTS_PT_animation"
    bl_options = {"DEFAULT_CLOSED"}


class RTS_PT_state(AnimationSubPanel):
    bl_label = "State"

    def fill(self, context: Context, layout: UILayout) -> None:
        draw_state(context, layout)


class RTS_PT_rig(AnimationSubPanel):
    bl_label = "Rig"

    def fill(self, context: Context, layout: UILayout) -> None:
        unit_type = subject_type(context)
        layout.prop(unit_type, "forward")
        layout.prop(unit_type, "upper_body", placeholder="Automatic")
        layout.prop(unit_type, "blend_gaits")
        if unit_type.locomotion == "LEGS":
            layout.prop(unit_type, "foot_ik")


def draw_state(context: Context, layout: UILayout) -> None:
    """Draw the settings of the chosen state."""
    unit_type = subject_type(context)
    wire = active(unit_type.wiring, unit_type.wire_index)
    if not wire or not (state := states_of(unit_type).get(wire.name)):
        layout.label(text="Click a state in the list")
        return
    if wire.name in USUAL_STATES:
        layout.label(text=f"{label_of(wire.name)}, in {MACHINES[state.machine]}", translate=False)
    else:
        layout.prop(wire, "title")
        layout.prop(wire, "machine")
    row = layout.row()
    row.use_property_split = False
    row.prop(wire, "action", text="")
    if state.machine == "skills" and wire.name != "cast":
        _skill(context, layout, unit_type, wire.name)
    _timing(layout.column(), wire, state)
    if wire.name == "hit":
        optional_value(layout, unit_type, "stagger")
    elif wire.name == "death":
        layout.prop(unit_type, "corpse_time")
    column = layout.column()
    for key in ("playback", "body", "root_motion"):
        column.prop(wire, key)
    column.prop(wire, "fallback", placeholder=label_of(state.fallback or "none"))
    if state.additive and state.machine == "main":
        paragraph(context, layout, "Only an urgent state can be additive, so this one plays as it is.")
    _events(context, layout, wire)
    _variants(layout.column(align=True), wire)
    _props(layout.column(align=True), wire)
    if not (wire.doubt and wire.action):
        _other_actions(layout.column(align=True), wire, "These fit too")


def _skill(context: Context, layout: UILayout, unit_type: UnitTypeProperties, state: str) -> None:
    if listed := next(
        (skill for skill in unit_type.skills if (state_meant(skill) or "skill") == state), None
    ):
        fields(layout, listed, "damage", "stun", "cooldown")
    else:
        box = layout.box()
        paragraph(context, box, "No skill names this state, so no fight shows it.")
        box.operator_context = "EXEC_DEFAULT"
        box.operator("rts.add_skill", text="Make It a Skill", icon="SOLO_OFF").name = state


def _timing(layout: UILayout, wire: WireProperties, state: State) -> None:
    if state.playback == "gait":
        layout.prop(wire, "stride_speed")
        return
    if has_a_hit(state):
        row, marker = layout.row(align=True), wire.action and hit_marker(wire.action)
        if marker:
            row.prop(marker, "frame", text="Hit Marker")
        else:
            row.prop(wire, "hit")
        row.operator("rts.mark_hit", text="", icon="X" if marker else "PMARKER_ACT").remove = bool(marker)
    layout.prop(wire, "rate")


def _events(context: Context, layout: UILayout, wire: WireProperties) -> None:
    actions = [clip.action for clip in (wire, *wire.variants) if clip.action]
    markers = [marker for action in actions for marker in action.pose_markers if marker != hit_marker(action)]
    if markers:
        paragraph(context, layout, f"Events: {', '.join(dict.fromkeys(marker.name for marker in markers))}")


def _variants(layout: UILayout, wire: WireProperties) -> None:
    layout.use_property_split = False
    for index, clip in enumerate((wire, *wire.variants) if wire.variants else (), -1):
        split = layout.split(factor=0.68, align=True)
        split.prop(clip, "action", text="")
        row = split.row(align=True)
        row.prop(clip, "weight", text="")
        if index >= 0:
            _list_button(row, "variants", index)
    _list_button(layout, "variants", text="Add Variant")


def _props(layout: UILayout, wire: WireProperties) -> None:
    layout.use_property_split = False
    for index, prop in enumerate(wire.props):
        row = layout.row(align=True)
        row.prop(prop, "obj", text="")
        _list_button(row, "props", index)
    _list_button(layout, "props", text="Add Prop")


def _list_button(layout: UILayout, items: str, remove: int = -1, text: str = "") -> None:
    button = layout.operator("rts.edit_state_list", text=text, icon="ADD" if remove < 0 else "REMOVE")
    button.items, button.remove = items, remove


CLASSES = (RTS_UL_states, RTS_PT_animation)
SUB_PANELS = (RTS_PT_state, RTS_PT_rig)
