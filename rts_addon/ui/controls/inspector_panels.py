"""The inspectors' panels, which explain a unit's plan and how the last click was resolved."""

from bpy.types import Context, UILayout

from ...core.base.clock import DT
from ...core.base.known_names import label_of
from ...core.reports import Inspection
from ..common.panel import SidebarPanel, paragraph
from ..common.translation import own_layout
from ..play import session

NAMES_LISTED = 8
_FATE_ICONS = {"ignored": "HIDE_ON", "passed": "FORWARD", "hit": "SNAP_FACE"}


class _Inspector(SidebarPanel):
    """An inspector's panel. The checkbox in its header turns its overlay on."""

    bl_options = {"DEFAULT_CLOSED"}
    overlay = ""
    pages = ("PLAYING",)

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and bool(session.game())

    def draw_header(self, context: Context) -> None:
        layout = own_layout(self.layout)
        layout.prop(context.scene.rts.overlays, self.overlay, text="")


class RTS_PT_unit_inspector(_Inspector):
    bl_label = "Unit Inspector"
    bl_order = 6
    overlay = "unit"

    def fill(self, context: Context, layout: UILayout) -> None:
        running = session.required_game()
        world, row = running.preview.world, running.first_selected
        if row is None:
            paragraph(context, layout, "Select a unit, to see what it plans and what it sees.")
            return
        units, name = world.units, world.units.ids[row]
        unit = world.inspect(name)
        facts = [f"Health {units.health[row]:.0f} of {units.full_health[row]:.0f}", unit.stance]
        facts += [f"carries {units.load[row]} {unit.carrying}"] if unit.carrying else []
        facts += [f"{label_of(status).lower()} for {left:.1f} s" for status, left in unit.status.items()]
        layout.label(text=f"{name}: {unit.doing}", icon="USER", translate=False)
        paragraph(context, layout, ", ".join(facts))
        self._job_vector(context, layout.box().column(align=True), unit)
        box = layout.box().column(align=True)
        box.label(text=f"Sees, within {units.vision[row]:.3g}", icon="HIDE_OFF")
        for heading, seen in (("Enemies", unit.enemies), ("Friends", unit.friends)):
            more = f" and {len(seen) - NAMES_LISTED:,} more" if len(seen) > NAMES_LISTED else ""
            paragraph(context, box, f"{heading}: {', '.join(seen[:NAMES_LISTED]) or 'none'}{more}")
        if unit.markers:
            box = layout.box().column(align=True)
            box.label(text="Animation Events", icon="PMARKER_ACT")
            for event in unit.markers:
                box.label(text=f"{event.detail}, {world.time - event.tick * DT:.1f} s ago", translate=False)
        if problem := unit.last_problem:
            box = layout.box().column(align=True)
            box.label(text=f"Last Failure, {world.time - problem.tick * DT:.0f} s ago", icon="ERROR")
            paragraph(context, box, f"{name}: {problem.detail}")

    def _job_vector(self, context: Context, box: UILayout, unit: Inspection) -> None:
        box.label(
            text=f"Job Vector: {unit.target}" if unit.target else "No job",
            icon="LINENUMBERS_ON",
            translate=False,
        )
        for index, step in enumerate(unit.steps):
            box.label(text=step.label, icon="DOT" if index else "PLAY", translate=False)
            _indented(context, box, step.why)


class RTS_PT_click_inspector(_Inspector):
    bl_label = "Click Inspector"
    bl_order = 7
    overlay = "click"

    def fill(self, context: Context, layout: UILayout) -> None:
        running = session.required_game()
        if not context.scene.rts.overlays.click:
            paragraph(context, layout, "Tick the box above, and then click in the game.")
        elif not (trace := running.trace):
            paragraph(context, layout, "Click in the game. Orbit afterwards, to see the ray from the side.")
        else:
            paragraph(context, layout, trace.outcome)
            box = layout.box().column(align=True)
            for number, finding in enumerate(trace.findings, 1):
                icon = "CHECKMARK" if finding.won else _FATE_ICONS[finding.fate]
                box.label(text=f"{number}. {finding.hit.id}: {finding.fate}", icon=icon, translate=False)
                _indented(context, box, finding.why)
            if not trace.findings:
                box.label(text="The ray met no object")


def _indented(context: Context, layout: UILayout, text: str) -> None:
    """Draw a paragraph under a label that has an icon."""
    row = layout.row()
    row.separator(factor=2)
    paragraph(context, row, text)
    layout.separator(factor=0.5)


CLASSES = (RTS_PT_unit_inspector, RTS_PT_click_inspector)
