"""The Research panel, in which the player starts and cancels a team's topics during a game."""

from bpy.types import Context, UILayout

from ...core.systems.research.research_state import TopicProgress
from ..common.panel import SidebarPanel, paragraph
from ..common.translation import own_layout
from ..play import session
from .research_operators import cost_of, gains_of, waiting_orders

_ICONS = {"locked": "LOCKED", "done": "CHECKMARK"}
_ORDER = {"running": 0, "available": 0, "locked": 1, "done": 2}  # a topic does not move as it is started


class RTS_PT_studies(SidebarPanel):
    bl_label = "Research"
    bl_order = 5
    bl_options = {"DEFAULT_CLOSED"}
    pages = ("PLAYING",)

    @classmethod
    def poll(cls, context: Context) -> bool:
        running = session.game()
        return super().poll(context) and bool(running and running.preview.world.research(running.team))

    def draw_header_preset(self, _context: Context) -> None:
        if running := session.game():
            world, team = running.preview.world, running.team
            ready = sum(not world.research_refusal(team, name) for name in world.research(team))
            own_layout(self.layout).label(text=f"{team}: {ready} available  ", translate=False)

    def fill(self, context: Context, layout: UILayout) -> None:
        game = session.required_game()
        preview, team = game.preview, game.team
        waiting = waiting_orders(preview, team)
        for entry in sorted(preview.world.research(team).values(), key=lambda entry: _ORDER[entry.status]):
            box = layout.box().column(align=True)
            running = not waiting[entry.name] if entry.name in waiting else entry.status == "running"
            refusal = (
                "" if running or entry.name in waiting else preview.world.research_refusal(team, entry.name)
            )
            self._heading(box.row(align=True), entry, team, running, refusal)
            why = refusal.removeprefix(entry.label).strip()
            gains = gains_of(entry.topic)
            facts = gains if entry.done else ": ".join(filter(None, (cost_of(entry.topic), gains)))
            for note in (facts, "" if entry.done else why):
                paragraph(context, box, note[:1].upper() + note[1:])

    def _heading(self, row: UILayout, entry: TopicProgress, team: str, running: bool, refusal: str) -> None:
        if running and not entry.done:
            row.progress(factor=entry.progress, text=f"{entry.label} {entry.progress:.0%}", translate=False)
            button = row.operator("rts.research", text="", icon="X")
        elif entry.status in ("locked", "done"):
            row.label(text=entry.label, icon=_ICONS[entry.status], translate=False)
            return
        else:
            row.enabled = not refusal
            button = row.operator("rts.research", text=entry.label, icon="PLAY", translate=False)
        button.topic, button.team, button.cancel = entry.name, team, running


CLASSES = (RTS_PT_studies,)
