"""The Unit Type panel and its sub-panels, which edit the selected unit's type."""

from typing import Any

import bpy
from bpy.types import Context, UILayout

from ...bridge.bodies.moving_parts import aims_by_itself
from ...bridge.protocols import TagProperties, UnitTypeProperties
from ...bridge.storage.from_properties import applies
from ...bridge.storage.rule_names import find
from ...bridge.storage.scene_rules import SceneRules
from ...core.base.known_names import label_of
from ...core.scenario.rules.stats import UNIT_STATS, StatSection
from ..common.list_widgets import cost_row, effect_list, entry_button, fields, short_list
from ..common.panel import SidebarPanel, optional_value
from ..common.preset_menus import MENUS
from ..common.translation import own_layout
from ..play.panel_subject import subject_unit

_OF_MOTION = ("turn_rate", "acceleration", "turning_radius")


def _is_shown(name: str, unit_type: UnitTypeProperties) -> bool:
    if name in _OF_MOTION and not unit_type.can_move:
        return False
    if name == "altitude":
        return unit_type.locomotion == "AIR"
    if name in ("turret_arc", "turret_elevation"):
        return aims_by_itself(unit_type)
    if name == "turning_radius":  # the others pivot, unless a file has given them a circle
        return unit_type.locomotion in ("WHEELS", "WATER") or bool(unit_type.turning_radius)
    return applies(name, unit_type)


def _stat_fields(layout: UILayout, tag: TagProperties, section: StatSection) -> None:
    """Draw the stats of one section. One that can follow from the unit's size gets a button for that."""
    for name, stat in UNIT_STATS.items():
        if stat.section != section or not tag.unit_type or not _is_shown(name, tag.unit_type):
            continue
        if stat.from_size:
            row = layout.row(align=True)
            row.prop(tag, f"unit_{name}")
            follows = not getattr(tag.unit_type, name)
            row.operator("rts.fit_to_size", text="", icon="FULLSCREEN_EXIT", depress=follows).figure = name
        else:
            layout.prop(tag.unit_type, name)


class RTS_PT_unit_type(SidebarPanel):
    bl_label = "Unit Type"
    bl_order = 20
    pages = ("UNITS",)

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and bool(subject_unit(context))

    def draw_header_preset(self, _context: Context) -> None:
        MENUS["unit_types"].draw_panel_header(own_layout(self.layout))

    def fill(self, context: Context, layout: UILayout) -> None:
        tag = subject_unit(context).rts
        layout.template_ID(tag, "unit_type", new="rts.new_unit_type")
        if not (unit_type := tag.unit_type):
            return
        column = layout.column()
        column.enabled = unit_type.is_editable
        _stat_fields(column, tag, "main")


class UnitTypePanel(SidebarPanel):
    """The base of the Unit Type panel's sub-panels, which show only for a unit that has a type."""

    bl_parent_id = "RTS_PT_unit_type"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool((unit := subject_unit(context)) and unit.rts.unit_type)


class _UnitTypeSubPanel(UnitTypePanel):
    """A sub-panel that is disabled for a linked unit type. Subclasses implement `details`."""

    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, context: Context, layout: UILayout) -> None:
        unit_type = subject_unit(context).rts.unit_type
        layout.enabled = unit_type.is_editable
        self.details(context, layout, unit_type)

    def details(self, context: Context, layout: UILayout, unit_type: UnitTypeProperties) -> None:
        raise NotImplementedError


class RTS_PT_body(_UnitTypeSubPanel):
    bl_label = "Body"

    def details(self, context: Context, layout: UILayout, unit_type: UnitTypeProperties) -> None:
        _stat_fields(fields(layout, unit_type, "locomotion", "can_move"), subject_unit(context).rts, "body")


class RTS_PT_work(_UnitTypeSubPanel):
    bl_label = "Work"

    def details(self, context: Context, layout: UILayout, unit_type: UnitTypeProperties) -> None:
        scene_rules = SceneRules(context.scene)
        taken = scene_rules.jobs_of(unit_type)
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for key in scene_rules.work():
            takes, label = taken is None or key in taken, scene_rules.label("job_types", key)
            button = grid.operator("rts.take_job", text=label, depress=takes, translate=False)
            button.job, button.takes = label, not takes
        column = layout.column()
        _stat_fields(column, subject_unit(context).rts, "work")
        column.prop(unit_type, "walks_through_friends")
        short_list(layout, unit_type, "offers")


class RTS_PT_training(_UnitTypeSubPanel):
    bl_label = "Training"

    def details(self, context: Context, layout: UILayout, unit_type: UnitTypeProperties) -> None:
        _stat_fields(layout, subject_unit(context).rts, "training")
        short_list(layout, unit_type, "cost", cost_row)


class RTS_PT_combat(_UnitTypeSubPanel):
    bl_label = "Combat"

    def details(self, context: Context, layout: UILayout, unit_type: UnitTypeProperties) -> None:
        tag = subject_unit(context).rts
        column = fields(layout, unit_type, "attack")
        if unit_type.attack == "RANGED":
            _stat_fields(column, tag, "ranged")
            fields(column, unit_type, "projectile", "fires_on_the_move")
            _stat_fields(column, tag, "turret")
        _stat_fields(column, tag, "combat")
        optional_value(column, unit_type, "stagger")
        column.prop(unit_type, "stance")
        effect_list(layout, unit_type)


class RTS_UL_skills(bpy.types.UIList):
    def draw_item(
        self, _context: Context, layout: UILayout, _data: Any, skill: Any, _icon: int, _owner: Any, *_: Any
    ) -> None:
        layout = own_layout(layout)
        layout.label(text=f"{label_of(skill.state or 'skill')}, {skill.damage:g} damage", translate=False)


class RTS_PT_skill(_UnitTypeSubPanel):
    bl_label = "Action Skills"

    def details(self, _context: Context, layout: UILayout, unit_type: UnitTypeProperties) -> None:
        skills, index = unit_type.skills, unit_type.skill_index
        if not skills:
            entry_button(layout, "rts.add_entry", unit_type, "skills", text="New", icon="ADD")
            return
        row = layout.row()
        row.template_list("RTS_UL_skills", "", unit_type, "skills", unit_type, "skill_index", rows=2)
        column = row.column(align=True)
        entry_button(column, "rts.add_entry", unit_type, "skills", icon="ADD")
        entry_button(column, "rts.remove_entry", unit_type, "skills", icon="REMOVE").index = index
        if 0 <= index < len(skills):
            fields(layout, skills[index], "state", "damage", "stun", "cooldown", "radius")
            effect_list(layout, skills[index])


class RTS_MT_give_ability(bpy.types.Menu):
    """Give this unit type an ability"""

    bl_label = "Give Ability"

    def draw(self, context: Context) -> None:
        layout, unit_type = own_layout(self.layout), subject_unit(context).rts.unit_type
        for name in SceneRules(context.scene).labels("abilities"):
            if not find(unit_type.abilities, name):
                look: Any = {"text": name, "translate": False}
                entry_button(layout, "rts.add_entry", unit_type, "abilities", **look).name = name


class RTS_PT_unit_abilities(_UnitTypeSubPanel):
    bl_label = "Abilities"

    def details(self, context: Context, layout: UILayout, unit_type: UnitTypeProperties) -> None:
        scene_rules = SceneRules(context.scene)

        def draw_row(row: Any, entry: Any) -> None:
            key = scene_rules.resolve("abilities", entry.name)
            hotkey = key and scene_rules.rules.abilities[key].hotkey.upper()
            row.alert = not key
            row.prop(entry, "name", text="", icon=f"EVENT_{hotkey}" if hotkey else "BLANK1")

        short_list(layout, unit_type, "abilities", draw_row, titled=False)
        layout.menu("RTS_MT_give_ability", icon="ADD")


CLASSES = (
    RTS_PT_unit_type,
    RTS_PT_body,
    RTS_PT_work,
    RTS_PT_training,
    RTS_PT_combat,
    RTS_UL_skills,
    RTS_PT_skill,
    RTS_MT_give_ability,
    RTS_PT_unit_abilities,
)
