"""The Game Rules panel, with the scene's own job types, abilities and formations, its stock and teams."""

from typing import Any

import bpy
from bpy.types import Context, UILayout

from ...bridge.checks.rules_check import job_vector, planning_problem
from ...bridge.protocols import AbilityProperties, FormationProperties, JobTypeProperties, RuleProperties
from ...bridge.storage import from_properties
from ...bridge.storage.rule_names import key_of, words
from ...bridge.storage.scene_rules import SceneRules
from ...core.base.known_names import label_of
from ...core.base.problem import Problem
from ...core.scenario.rules import job_types
from ..common.list_widgets import add_button, cost_row, effect_list, fields, heading, short_list
from ..common.panel import SidebarPanel, paragraph, without_subject
from ..common.preset_menus import MENUS
from ..common.translation import own_layout
from ..play import key_bindings
from .operators import chosen_rule


class RTS_PT_rules(SidebarPanel):
    bl_label = "Game Rules"
    bl_order = 50
    pages = ("RULES",)

    def fill(self, context: Context, layout: UILayout) -> None:
        layout.use_property_split = False
        layout.prop(context.scene.rts, "obstacles_block_sight")


class RTS_UL_rules(bpy.types.UIList):
    def draw_item(
        self,
        _context: Context,
        layout: UILayout,
        _data: Any,
        rule: RuleProperties,
        _icon: int,
        _owner: Any,
        *_: Any,
    ) -> None:
        layout = own_layout(layout)
        layout.prop(rule, "name", text="", emboss=False)
        if (hotkey := getattr(rule, "hotkey", "NONE")) != "NONE":
            layout.label(icon=f"EVENT_{hotkey}")


class RulePanel(SidebarPanel):
    """A panel that lists one kind of rule, with the active one below. Subclasses implement `details`."""

    bl_parent_id = "RTS_PT_rules"
    bl_options = {"DEFAULT_CLOSED"}
    kind: str
    hint: str  # while the list is empty
    list_type = "RTS_UL_rules"

    def draw_header_preset(self, _context: Context) -> None:
        if self.kind in MENUS:
            MENUS[self.kind].draw_panel_header(own_layout(self.layout))

    def fill(self, context: Context, layout: UILayout) -> None:
        settings, kind = context.scene.rts, self.kind
        if not (rules := getattr(settings, kind)):
            paragraph(context, layout, self.hint)
            layout.operator("rts.add_rule", text="New", icon="ADD").kind = kind.upper()
            return
        row = layout.row()
        rows = min(max(len(rules), 2), 8)
        row.template_list(self.list_type, kind, settings, kind, settings, f"{kind}_index", rows=rows)
        column = row.column(align=True)
        column.operator("rts.add_rule", text="", icon="ADD").kind = kind.upper()
        column.operator("rts.remove_rule", text="", icon="REMOVE").kind = kind.upper()
        if rule := chosen_rule(context.scene, kind):
            self.details(context, layout, rule)

    def details(self, context: Context, layout: UILayout, rule: Any) -> None:
        """Draw the active rule, whose class depends on `kind`."""
        raise NotImplementedError


def problem_box(context: Context, layout: UILayout, problem: Problem) -> None:
    box = layout.box()
    box.alert = True
    paragraph(context, box, without_subject(problem))


class RTS_PT_job_types(RulePanel):
    bl_label = "Job Types"
    kind = "job_types"
    hint = "Give a job its needs and its result, and the planner chains it."

    def details(self, context: Context, layout: UILayout, job: JobTypeProperties) -> None:
        result = words(job.result)
        column = layout.column(align=True)
        column.use_property_split = False
        column.label(text="Result")
        column.prop(job, "result", text="")
        short_list(layout, job, "needs")
        self._vector(context, layout, job)
        if result not in job_types.ESCORTS:
            yields = ["resource"] if result in job_types.YIELDS else []
            mends = ["mends"] if result == job_types.REPAIRED else []
            fields(layout, job, *yields, *mends, "state", "pace")
            short_list(layout, job, "cost", cost_row)
        if job.uses_up or any(words(need.name) not in job_types.DERIVED for need in job.needs):
            short_list(layout, job, "uses_up")

    def _vector(self, context: Context, layout: UILayout, job: JobTypeProperties) -> None:
        scene_rules, key = SceneRules(context.scene), key_of(job.name)
        if problem := scene_rules.problem_of(self.kind, job) or planning_problem(scene_rules, key):
            problem_box(context, layout, problem)
            return
        column = layout.box().column(align=True)
        column.scale_y = 0.8
        column.label(text="Job Vector", icon="CHECKMARK")
        for number, step in enumerate(job_vector(scene_rules, key), 1):
            column.label(text=f"{number}. {step.task.label}", translate=False)
            reason = column.row()
            reason.active = False
            reason.label(text=f"    {step.brings}", translate=False)


class RTS_PT_abilities(RulePanel):
    bl_label = "Abilities"
    kind = "abilities"
    hint = "Any unit type can have the shipped abilities. Compose your own here."

    def details(self, context: Context, layout: UILayout, ability: AbilityProperties) -> None:
        column = fields(layout, ability, "target")
        if ability.target == "AREA":
            fields(column, ability, "affects", "radius")
        effect_list(layout, ability)
        if problem := SceneRules(context.scene).problem_of(self.kind, ability):
            problem_box(context, layout, problem)
        column = fields(layout, ability, "hotkey")
        if action := key_bindings.action_of(ability.hotkey):
            paragraph(
                context,
                column,
                f"{ability.hotkey} is the key for {label_of(action)}, so it gets a spare one.",
            )
        column.prop(ability, "cooldown")
        if ability.target != "SELF":
            column.prop(ability, "range")
        column.prop(ability, "state", placeholder="None")
        column.prop(ability, "everyone")


class RTS_PT_formations(RulePanel):
    bl_label = "Formations"
    kind = "formations"
    hint = "Your own join the shipped formations during play."

    def details(self, _context: Context, layout: UILayout, formation: FormationProperties) -> None:
        column = fields(layout, formation, "shape", "files")
        row = column.row(align=True, heading="Spacing")
        row.prop(formation, "use_spacing", text="")
        value = row.row()
        value.active = formation.use_spacing
        value.prop(formation, "spacing", text="")


class RTS_PT_stock(SidebarPanel):
    bl_label = "Starting Stock"
    bl_parent_id = "RTS_PT_rules"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, context: Context, layout: UILayout) -> None:
        def draw_row(row: UILayout, entry: Any) -> None:
            split = row.split(factor=0.3, align=True)
            split.prop(entry, "team", text="")
            cost_row(split, entry)

        add_button(heading(layout, "Team, Resource, Amount"), context.scene.rts, "stock")
        short_list(layout, context.scene.rts, "stock", draw_row, titled=False)


class RTS_PT_teams(SidebarPanel):
    bl_label = "Teams"
    bl_parent_id = "RTS_PT_rules"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, context: Context, layout: UILayout) -> None:
        def draw_alliance(row: UILayout, alliance: Any) -> None:
            row.label(text=", ".join(from_properties.teams(alliance.teams)) or "Nobody yet", translate=False)

        settings = context.scene.rts
        short_list(
            layout, settings, "alliances", draw_alliance, lambda box, each: short_list(box, each, "teams")
        )
        short_list(layout, settings, "neutral")


CLASSES = (
    RTS_PT_rules,
    RTS_UL_rules,
    RTS_PT_job_types,
    RTS_PT_abilities,
    RTS_PT_formations,
    RTS_PT_stock,
    RTS_PT_teams,
)
