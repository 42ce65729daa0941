"""Finds, creates and places the nodes of a state graph.

Nearly all transitions start from any state, and one Any State node would be a fan of crossing links. So the
states stand in a few columns, each with an Any State node of its own. All of those mean the same.
"""

from typing import Any, NamedTuple

from ...core.scenario.animation.states import MACHINES, OPTIONAL_STATES, State
from ..protocols import UnitTypeProperties

STATE_NODE, ANY_NODE, EXIT_NODE = "RTSStateNode", "RTSAnyStateNode", "RTSExitNode"
ALIAS_NODE = "RTSStateAliasNode"
SOCKET = "RTSTransitionSocket"
URGENT = "urgent"
FRAME_LABELS: dict[str, str] = {**{str(key): label for key, label in MACHINES.items()}, URGENT: "Urgent"}
FRAME_COLOURS = {"main": (0.1, 0.17, 0.12), URGENT: (0.22, 0.13, 0.08)}
INNER_FRAME_COLOUR = 0.13, 0.1, 0.08

# In the editor's units.
STATE_WIDTH, TERMINAL_WIDTH, GAP, ROW, INPUT_HEIGHT = 190, 100, 50, 130, 22
USUAL_INPUTS = 2  # of a state: one transition, and the spare


class GraphColumn(NamedTuple):
    """A column of states of one machine, and its top left corner."""

    machine: str
    x: float
    y: float


# The user's own states go into the last column of their machine, which has room below it.
COLUMNS = {
    "gaits": GraphColumn("main", 0, 0),
    "footwork": GraphColumn("main", 380, 0),
    "work": GraphColumn("main", 760, 0),
    "other": GraphColumn("main", 1180, 0),
    "status": GraphColumn("status", 30, -810),
    "skills": GraphColumn("skills", 600, -810),
}
_MAIN_COLUMNS = {
    **dict.fromkeys(("idle", "walk", "run", "carry"), "gaits"),
    **dict.fromkeys(OPTIONAL_STATES, "footwork"),
    **dict.fromkeys(("chop", "mine", "harvest", "gather", "build"), "work"),
}
URGENT_COLUMNS = [key for key, column in COLUMNS.items() if column.machine != "main"]


def column_of(state: State) -> str:
    return _MAIN_COLUMNS.get(state.name, "other") if state.machine == "main" else state.machine


def of_type(unit_type: UnitTypeProperties, kind: str) -> list[Any]:
    return [node for node in unit_type.nodes if node.bl_idname == kind]


def originals(unit_type: UnitTypeProperties, kind: str) -> dict[str, Any]:
    """Return the nodes of one kind by their state, or else by their column. Of duplicates, the oldest."""
    found: dict[str, Any] = {}
    for node in of_type(unit_type, kind):
        found.setdefault(node.state if kind == STATE_NODE else node.column, node)
    return found


def source_node(socket: Any) -> Any:
    """Return the node that an input's link comes from, through any reroutes, or None."""
    seen = set()
    while links := socket.links:
        node = links[0].from_node
        if node.type != "REROUTE" or node in seen:
            return node if node.bl_idname in (STATE_NODE, ANY_NODE, ALIAS_NODE) else None
        seen.add(node)
        socket = node.inputs[0]
    return None


def source_name(node: Any) -> str:
    """Return the state that a node stands for. As in the list, it is empty for Any State and Exit."""
    return getattr(node, "state", "")


def new_node(unit_type: UnitTypeProperties, kind: str, column: str) -> Any:
    node: Any = unit_type.nodes.new(kind)
    node.width, node.select = STATE_WIDTH if kind == STATE_NODE else TERMINAL_WIDTH, False
    place(unit_type, node, column)
    return node


def new_alias(unit_type: UnitTypeProperties, state: str, target: Any, slot: int) -> Any:
    """Create a stand-in for a state, beside one of the inputs of another."""
    node: Any = unit_type.nodes.new(ALIAS_NODE)
    node.state, node.column, node.parent = state, target.column, target.parent
    node.width, node.hide, node.select = TERMINAL_WIDTH, True, False
    node.location = target.location.x - TERMINAL_WIDTH - GAP, target.location.y - (slot + 3.3) * INPUT_HEIGHT
    return node


def place(unit_type: UnitTypeProperties, node: Any, column: str) -> None:
    """Put a node into a column and its machine's frame. A state goes below the others."""
    machine, x, y = COLUMNS[column]
    above = [other for other in of_type(unit_type, STATE_NODE) if other.column == column and other != node]
    if node.bl_idname == ANY_NODE:
        y -= ROW
    elif node.bl_idname == EXIT_NODE:
        x, y = x + TERMINAL_WIDTH + STATE_WIDTH + 1.5 * GAP, y - ROW
    elif above:
        lowest = min(above, key=lambda other: corner_of(other)[1])
        x, y = corner_of(lowest)
        y -= ROW + INPUT_HEIGHT * _extra_inputs(len(lowest.inputs))
    else:
        x += TERMINAL_WIDTH + GAP
    node.column, node.parent = column, frame_of(unit_type, machine)
    left, top = corner_of(node.parent)
    node.location = x - left, y - top


def make_room(unit_type: UnitTypeProperties, node: Any, inputs: int) -> None:
    """Move the states that stand straight under a node, which is about to have so many inputs."""
    if growth := _extra_inputs(inputs) - _extra_inputs(len(node.inputs)):
        left, top = corner_of(node)
        for other in of_type(unit_type, STATE_NODE):
            x, y = corner_of(other)
            if other.column == node.column and abs(x - left) < 1 and y < top:
                other.location.y -= growth * INPUT_HEIGHT


def _extra_inputs(inputs: int) -> int:
    return max(inputs - USUAL_INPUTS, 0)


def frame_of(unit_type: UnitTypeProperties, key: str) -> Any:
    """Return the frame of a machine, or of Urgent. It is made if it is missing."""
    name = f"RTS {key}"
    frame: Any = unit_type.nodes.get(name)
    if not frame:
        frame = unit_type.nodes.new("NodeFrame")
        frame.name, frame.label, frame.select = name, FRAME_LABELS[key], False
        frame.use_custom_color, frame.color = True, FRAME_COLOURS.get(key, INNER_FRAME_COLOUR)
        frame.label_size = 28 if key in FRAME_COLOURS else 20
    if key not in FRAME_COLOURS and not frame.parent:
        frame.parent = frame_of(unit_type, URGENT)
    return frame


def corner_of(node: Any) -> tuple[float, float]:
    """Return a node's top left corner. Its `location` is relative to its frame."""
    left, top = corner_of(node.parent) if node.parent else (0.0, 0.0)
    return left + node.location.x, top + node.location.y
