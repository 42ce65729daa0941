"""The Research Tree panel, which shows the topics as an indented list and edits their links and upgrades."""

from typing import Any

import bpy
from bpy.types import Context, UILayout

from ...bridge.protocols import TopicProperties, UpgradeProperties
from ...bridge.storage.research_links import links_of, outline, path_between
from ...bridge.storage.rule_names import find
from ..common.list_widgets import cost_row, fields, heading, short_list, type_list
from ..common.translation import own_layout
from .operators import chosen_rule
from .panels import RulePanel

DEEPEST_INDENT = 5


class RTS_UL_topics(bpy.types.UIList):
    def filter_items(self, _context: Context, settings: Any, _key: str) -> Any:
        places = {name: place for place, name in enumerate(outline(links_of(settings.research)))}
        order = sorted(range(len(settings.research)), key=lambda index: places[settings.research[index].name])
        return [], sorted(range(len(order)), key=order.__getitem__)

    def draw_filter(self, _context: Context, _layout: UILayout) -> None:
        """Sorting or filtering would break the tree up."""

    def draw_item(
        self,
        _context: Context,
        layout: UILayout,
        settings: Any,
        topic: TopicProperties,
        _icon: int,
        _owner: Any,
        *_: Any,
    ) -> None:
        layout = own_layout(layout)
        depth, others = outline(links_of(settings.research))[topic.name]
        row = layout.row(align=True)
        if depth:
            branch = row.row()
            branch.active, branch.alignment = False, "RIGHT"
            branch.ui_units_x = 0.4 + 0.6 * min(depth, DEEPEST_INDENT)
            branch.label(text="└", translate=False)
        row.prop(topic, "name", text="", emboss=False)
        if others:
            also = row.row()
            also.active, also.alignment = False, "RIGHT"
            also.label(text=f"+{others[0] if len(others) == 1 else len(others)}", translate=False)


class _LinkMenu(bpy.types.Menu):
    """The topics that the chosen one can be linked to. One that would make a cycle says so when picked."""

    downward: bool

    def draw(self, context: Context) -> None:
        layout: Any = own_layout(self.layout)
        topic, links = chosen_rule(context.scene, "research"), links_of(context.scene.rts.research)
        if self.downward:
            new = layout.operator("rts.add_rule", text="New Topic", icon="ADD")
            new.kind, new.parent = "RESEARCH", topic.name
            layout.separator()
        for other in links:
            parent, child = (topic.name, other) if self.downward else (other, topic.name)
            if other != topic.name and child not in links[parent]:
                icon = "ERROR" if path_between(links, child, parent) else "BLANK1"
                button = layout.operator("rts.link_topics", text=other, icon=icon, translate=False)
                button.parent, button.child = parent, child


class RTS_MT_topic_parents(_LinkMenu):
    """Let this topic need another first"""

    bl_label = "Needs"
    downward = False


class RTS_MT_topic_children(_LinkMenu):
    """Let another topic need this one first"""

    bl_label = "Leads To"
    downward = True


class RTS_PT_research_tree(RulePanel):
    bl_label = "Research Tree"
    kind = "research"
    hint = "A topic costs resources and time, and upgrades units or unlocks abilities, units and buildings."
    list_type = "RTS_UL_topics"

    def details(self, context: Context, layout: UILayout, topic: TopicProperties) -> None:
        topics = context.scene.rts.research
        parents = [(other.name, topic.name) for other in topics if find(other.children, topic.name)]
        _links(layout, RTS_MT_topic_parents, parents)
        _links(layout, RTS_MT_topic_children, [(topic.name, child.name) for child in topic.children])
        fields(layout, topic, "time")
        short_list(layout, topic, "cost", cost_row)
        short_list(layout, topic, "upgrades", lambda row, each: row.prop(each, "figure", text=""), _upgrade)
        short_list(layout, topic, "unlocks")
        type_list(layout, topic, "unlocks_units")
        type_list(layout, topic, "unlocks_buildings", "building_type")


def _links(layout: UILayout, menu: type[_LinkMenu], links: list[tuple[str, str]]) -> None:
    column = layout.column(align=True)
    add = heading(column, menu.bl_label).row()
    add.emboss = "NONE"
    add.menu(menu.__name__, text="", icon="ADD")
    for parent, child in links:
        row = column.row(align=True)
        row.label(text=child if menu.downward else parent, icon="DOT", translate=False)
        button = row.operator("rts.unlink_topics", text="", icon="REMOVE", emboss=False)
        button.parent, button.child = parent, child


def _upgrade(column: UILayout, upgrade: UpgradeProperties) -> None:
    column.prop(upgrade, "factor")
    column.prop(upgrade, "add")
    type_list(column, upgrade, "unit_types")


CLASSES = (RTS_UL_topics, RTS_MT_topic_parents, RTS_MT_topic_children, RTS_PT_research_tree)
