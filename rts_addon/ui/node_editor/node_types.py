"""The nodes and the socket of a state graph. They hold only names and indices, and draw from the lists."""

from typing import Any

import bpy
from bpy.props import IntProperty, StringProperty
from bpy.types import Context, Node, UILayout

from ...bridge.authoring.tagging import UNIT_TYPE
from ...bridge.graph.from_lists import SPARE
from ...bridge.graph.nodes import ALIAS_NODE, ANY_NODE, COLUMNS, EXIT_NODE, SOCKET, STATE_NODE
from ...bridge.storage.wiring import describe_conditions
from ...core.base.known_names import label_of
from ..animation.graph import EDGE, MAIN, URGENT
from ..animation.view import active
from ..common.translation import own_layout
from ..drawing.primitives import Colour, faded, paler
from .graph_view import view_of

BROKEN: Colour = (0.9, 0.15, 0.15, 1)


def colour_of(node: Any) -> Colour:
    """Return the colour in which a node's machine is lit."""
    return MAIN if COLUMNS.get(node.column, COLUMNS["other"]).machine == "main" else URGENT


class RTSTransitionSocket(bpy.types.NodeSocket):
    """One end of a transition. Drag from a state's output to another's empty input to add one"""

    bl_idname = SOCKET
    bl_label = "Transition"

    transition: IntProperty(default=SPARE, description="An input's transition, by its place in the list")

    def draw(self, _context: Context, layout: UILayout, _node: Node, _text: str) -> None:
        unit_type: Any = self.id_data
        row = own_layout(layout).row()
        if not (stored := active(unit_type.transitions, self.transition)):
            row.active = False
            row.label(text="" if self.is_output else "New transition")
            return
        row.alert = self.transition in view_of(unit_type).broken
        text = describe_conditions(stored)
        if stored.use_exit_time:
            text = f"after {stored.exit_time:.3g}" + ("" if text == "otherwise" else f", {text}")
        text = f"{label_of(stored.source)}: {text}" if stored.source else text
        is_chosen = self.transition == unit_type.transition_index
        button = row.operator("rts.choose_transition", text=text, depress=is_chosen, translate=False)
        button.index = self.transition

    def draw_color(self, _context: Context, node: Node) -> Any:
        """A link takes the colours of its sockets, so this lights the transition that was taken."""
        view = view_of(self.id_data)
        if self.transition in view.broken:
            return BROKEN
        if self.transition in view.taken:
            return paler(colour_of(node))
        return EDGE if self.is_output or self.transition != SPARE else faded(EDGE, 0.3)

    @classmethod
    def draw_color_simple(cls) -> Any:
        return EDGE


class _GraphNode:
    column: StringProperty(description="The column of the graph that it was placed in")

    @classmethod
    def poll(cls, node_tree: Any) -> bool:
        return node_tree.bl_idname == UNIT_TYPE


class RTSStateNode(_GraphNode, bpy.types.Node):
    """An animation state, with the action that it plays"""

    bl_idname = STATE_NODE
    bl_label = "State"

    state: StringProperty(description="The name of its state")

    def init(self, _context: Context) -> None:
        self.outputs.new(SOCKET, "Out")

    def draw_label(self) -> str:
        return label_of(self.state)

    def draw_buttons(self, _context: Context, layout: UILayout) -> None:
        unit_type: Any = self.id_data
        if wire := unit_type.wiring.get(self.state):
            row = own_layout(layout).row(align=True)
            placeholder = view_of(unit_type).placeholders.get(self.state, "")
            row.prop(wire, "action", text="", placeholder=placeholder)
            row.operator("rts.audition", text="", icon="PLAY").state = self.state
            for variant in wire.variants:
                own_layout(layout).prop(variant, "action", text="", placeholder="Variant")


class RTSStateAliasNode(_GraphNode, bpy.types.Node):
    """Stands for a state, at the start of a transition that leads back"""

    bl_idname = ALIAS_NODE
    bl_label = "State Alias"

    state: StringProperty(description="The name of the state that it stands for")

    def init(self, _context: Context) -> None:
        self.outputs.new(SOCKET, "Out")

    def draw_label(self) -> str:
        return label_of(self.state)


class RTSAnyStateNode(_GraphNode, bpy.types.Node):
    """Stands for every state of the machine that its links lead into"""

    bl_idname = ANY_NODE
    bl_label = "Any State"

    def init(self, _context: Context) -> None:
        self.outputs.new(SOCKET, "Out")


class RTSExitNode(_GraphNode, bpy.types.Node):
    """A transition that leads here ends its urgent state, and what that covered shows again"""

    bl_idname = EXIT_NODE
    bl_label = "Exit"


CLASSES = (RTSTransitionSocket, RTSStateNode, RTSStateAliasNode, RTSAnyStateNode, RTSExitNode)
