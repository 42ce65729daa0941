"""The Set Up Scene operator, whose dialog lists proposed tags to accept or change."""

from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Event, UILayout

from ...bridge.authoring.set_up.proposals import accept, propose
from ...bridge.authoring.tagging import TEAM_ROLES, UNIT_ROLE_BY_JOB, Tag
from ...bridge.blender.hierarchy import UNIT_ROLES
from ...bridge.storage.click_layers import LAYER_OF_ROLE
from ...core.base.problem import Problem
from ...core.scenario.entities import DEFAULT_TEAM
from ...core.view.picking import Layer
from ..common.operator import ReportingOperator, needs
from ..common.translation import own_layout
from ..play import session
from ..properties.common import searches
from ..properties.tag import CLICK_LAYERS, GROUNDS, ROLES
from .operators import job_items

WIDTH, ROWS_SHOWN = 780, 16
# The list's columns, and their shares of its width.
_COLUMNS = {"Things": 0.29, "Because": 0.25, "Role": 0.16, "Details": 0.15, "Click Layer": 0.15}
NOTHING_FOUND = Problem("", "There is nothing left to tag", "Only what is visible and has no tag is proposed")


def _reset_layer(row: Any, _context: Context) -> None:
    row.layer = row.usual_layer()


class RTSProposal(bpy.types.PropertyGroup):
    """One row of the dialog: a group of objects, and the tag that is proposed for them"""

    use: BoolProperty(
        name="Accept", description="Tag these things. Unticked, they stay as they are", default=True
    )
    objects: StringProperty(description="Their session_uids")
    count: IntProperty()
    reason: StringProperty()
    is_skipped: BoolProperty(description="No tag is proposed for them")
    can_be_tagged: BoolProperty(default=True)
    role: EnumProperty(name="Role", description="Their part in the game", items=ROLES, update=_reset_layer)
    job: EnumProperty(
        name="Job", description="The job that they give", items=job_items, default=2, update=_reset_layer
    )
    resource: StringProperty()
    ground: EnumProperty(name="Ground", description="What kind of ground they are", items=GROUNDS)
    team: StringProperty(
        name="Team",
        description="Units of different teams are enemies",
        search=searches.teams,
        search_options={"SUGGESTION"},
    )
    layer: EnumProperty(name="Click Layer", description="What they do to a click", items=CLICK_LAYERS[1:])

    def usual_layer(self) -> str:
        return LAYER_OF_ROLE.get(Tag(self.role, self.job).stored_role, Layer.IGNORE).name

    def tag(self) -> Tag:
        job = self.job if self.role == "FACTORY" else ""
        has_team = self.role in TEAM_ROLES or job in UNIT_ROLE_BY_JOB
        by_role = self.role != "NONE" and self.layer == self.usual_layer()  # and then it follows a later role
        team = self.team if has_team else ""
        ground = self.ground if self.role == "LANDSCAPE" and self.ground != "DEFAULT" else ""
        return Tag(self.role, job, team, "" if by_role else self.layer, self.resource, ground)


def _cells(layout: UILayout) -> list[Any]:
    cells, left = [], 1.0
    for share in _COLUMNS.values():
        layout = layout.split(factor=min(share / left, 1))
        cells.append(layout.row(align=True))
        left -= share
    return cells


class RTS_UL_proposals(bpy.types.UIList):
    def draw_item(
        self, _context: Context, layout: UILayout, _data: Any, row: Any, _icon: Any, _owner: Any, _key: Any
    ) -> None:
        layout = own_layout(layout)
        things, reason, role, detail, layer = _cells(layout)
        if row.can_be_tagged:
            things.prop(row, "use", text="")
        else:
            things.label(text="", icon="BLANK1")
        count = f"{row.count:,} \N{MULTIPLICATION SIGN} " if row.count > 1 else ""
        things.label(text=count + row.name, translate=False)
        reason.label(text=row.reason, translate=False)
        if row.is_skipped and not row.use:
            role.label(text="Skipped")
            reason.active = role.active = False
            return
        role.prop(row, "role", text="")
        if row.role == "FACTORY":
            detail.prop(row, "job", text="")
        elif row.role == "LANDSCAPE":
            detail.prop(row, "ground", text="")
        elif row.role in TEAM_ROLES:
            detail.prop(row, "team", text="", placeholder=DEFAULT_TEAM)
        else:
            detail.label(text="")
        layer.prop(row, "layer", text="")
        reason.active = role.active = detail.active = layer.active = row.use


class RTS_OT_set_up_scene(ReportingOperator):
    """Propose roles and click layers for what has no tag yet, from names, armatures and shapes"""

    bl_idname = "rts.set_up_scene"
    bl_label = "Set Up Scene"
    bl_options = {"UNDO"}

    rows: CollectionProperty(type=RTSProposal, options={"SKIP_SAVE", "HIDDEN"})
    row_index: IntProperty(name="Proposal", options={"SKIP_SAVE", "HIDDEN"}, default=-1)

    @classmethod
    def poll(cls, context: Context) -> bool:
        return needs(cls, not session.current, "Stop first") and needs(
            cls, context.mode == "OBJECT", "Go to Object Mode first"
        )

    def invoke(self, context: Context, _event: Event) -> Any:
        self._propose(context)
        if not any(row.can_be_tagged for row in self.rows):
            return self.execute(context)
        return context.window_manager.invoke_props_dialog(self, width=WIDTH, confirm_text="Accept")

    def draw(self, _context: Context) -> None:
        layout: Any = own_layout(self.layout)
        heading = layout.row()
        heading.active = False
        for cell, title in zip(_cells(heading), _COLUMNS, strict=True):
            cell.label(text=f"  {title}")
        shown = min(len(self.rows), ROWS_SHOWN)
        layout.template_list(
            "RTS_UL_proposals", "", self, "rows", self, "row_index", rows=shown, maxrows=shown
        )
        layout.label(text="Nothing changes until you accept, and one Undo takes it all back.", icon="INFO")

    def execute(self, context: Context) -> Any:
        if not self.rows:
            self._propose(context)
        for row in self.rows:
            if row.is_skipped and not row.use:
                self.report({"INFO"}, f"Skipped {row.name}: {row.reason}")
        if all(row.is_skipped and not row.use for row in self.rows):
            self.report({"INFO"}, str(NOTHING_FOUND))
            return {"CANCELLED"}
        return super().execute(context)

    def run(self, context: Context) -> None:
        objects: Any = bpy.data.objects
        by_uid = {str(obj.session_uid): obj for obj in objects}
        ticked = [row for row in self.rows if row.use]
        chosen = [
            ([by_uid[uid] for uid in row.objects.split() if uid in by_uid], row.tag()) for row in ticked
        ]
        accept(context.scene, context.view_layer, chosen)
        units = sum(len(objects) for objects, tag in chosen if tag.stored_role in UNIT_ROLES)
        self.report({"INFO"}, f"Tagged {sum(row.count for row in ticked):,}, with {units:,} as units")

    def _propose(self, context: Context) -> None:
        proposals, skipped = propose(context.scene, context.view_layer)
        for proposal in proposals:
            row, tag = self.rows.add(), proposal.tag
            row.name, row.count, row.reason = proposal.label, proposal.count, proposal.reason
            row.objects = " ".join(str(obj.session_uid) for obj in proposal.objects)
            row.role, row.team, row.resource = tag.role, tag.team, tag.resource
            row.ground = tag.ground or "DEFAULT"
            if tag.job:
                row.job = tag.job
        for group in sorted(skipped, key=lambda group: not group.can_be_tagged):
            row = self.rows.add()
            row.name, row.count, row.reason = group.label, len(group.objects), group.reason
            row.use, row.is_skipped, row.can_be_tagged = False, True, group.can_be_tagged
            if group.can_be_tagged:
                row.objects, row.role = " ".join(str(obj.session_uid) for obj in group.objects), "LANDSCAPE"


CLASSES = (RTSProposal, RTS_UL_proposals, RTS_OT_set_up_scene)
