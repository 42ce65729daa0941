"""The operator that starts and cancels research during a game, and descriptions of topics."""

from itertools import takewhile
from typing import Any

from bpy.props import BoolProperty, StringProperty
from bpy.types import Context

from ...bridge.playback.game_preview import GamePreview
from ...bridge.storage.rule_names import key_of
from ...core.base.known_names import find_known, label_of
from ...core.base.problem import Problem
from ...core.base.spelling import NameDict
from ...core.scenario.orders import Research
from ...core.scenario.rules.research import Topic, Upgrade
from ..common.operator import ReportingOperator
from ..common.redraw import redraw_viewports
from ..play import session
from ..play.polls import is_a_game


def waiting_orders(preview: GamePreview, team: str) -> dict[str, bool]:
    """Return the team's research orders that a pause has kept from running: by topic, whether it cancels."""
    recent = takewhile(lambda order: order.time == preview.world.time, reversed(preview.given))
    orders = [order for order in recent if isinstance(order, Research) and order.team == team]
    return {order.research: order.cancel for order in reversed(orders)}


def cost_of(topic: Topic) -> str:
    return ", ".join(
        [*(f"{amount} {name}" for name, amount in topic.cost.items() if amount), f"{topic.time:g} s"]
    )


def gains_of(topic: Topic) -> str:
    return ", ".join(
        [*map(_describe, topic.upgrades), *(f"unlocks {label_of(name)}" for name in topic.unlocks)]
    )


def _describe(upgrade: Upgrade) -> str:
    change = []
    if upgrade.factor != 1:
        change.append(f"{upgrade.factor - 1:+.0%}")
    if upgrade.add:
        change.append(f"{upgrade.add:+g}")
    whose = f" for {' and '.join(upgrade.unit_types)}" if upgrade.unit_types else ""
    return f"{upgrade.figure} {' '.join(change)}{whose}"


class RTS_OT_research(ReportingOperator):
    """Start or cancel a research topic in the running preview"""

    bl_idname = "rts.research"
    bl_label = "Research"
    bl_options = {"INTERNAL"}

    topic: StringProperty(name="Topic", options={"SKIP_SAVE"})
    team: StringProperty(name="Team", description="If empty, the selection's", options={"SKIP_SAVE"})
    cancel: BoolProperty(name="Cancel", options={"SKIP_SAVE"})

    @classmethod
    def poll(cls, _context: Context) -> bool:
        return is_a_game(cls)

    @classmethod
    def description(cls, _context: Context, properties: Any) -> str:
        return "Cancel it, and get the cost back" if properties.cancel else "Pay for it, and start it"

    def run(self, _context: Context) -> None:
        running = session.required_game()
        preview = running.preview
        team = NameDict(preview.world.stock).spelling_of(self.team or running.team)
        topics = list(preview.world.research(team))
        topic = find_known("topic", key_of(self.topic), topics, "topic")
        starts = not self.cancel and topic not in waiting_orders(preview, team)
        if starts and (refusal := preview.world.research_refusal(team, topic)):
            raise Problem("", refusal)
        preview.give(Research(topic, team, cancel=self.cancel))
        redraw_viewports()


CLASSES = (RTS_OT_research,)
