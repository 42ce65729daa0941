"""Draws a unit type's state machines as a graph in the viewport, lit by what they are doing.

It is a compact readout beside the rig, while `ui/node_editor` is for editing. Each machine is a column of
states. Transitions from any state branch off a rail on the left, with their conditions, and those between two
states loop round on the right.
"""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
from bpy.types import Context
from numpy.typing import ArrayLike

from ...bridge.protocols import UnitTypeProperties
from ...bridge.rig.hit_marker import hit_share
from ...bridge.storage.wiring import describe_conditions, has_a_hit, machines_of, states_of, wired_clips
from ...core.animation.animator import AnimatorStatus
from ...core.base.known_names import label_of
from ...core.scenario.animation.states import MACHINES, OPTIONAL_STATES, Transition
from ..drawing import display_lists, primitives
from ..drawing.primitives import Colour

# In pixels at an interface scale of 1.
ROW, NODE_HEIGHT, NODE_WIDTH, LANE, PAD, TEXT_SIZE = 21, 17, 92, 9, 8, 11
RAIL, NODES = 18, 138  # from the left
HEADROOM, FOOTROOM = 80, 70  # that Blender's own text and the game's take up

BACK: Colour = (0.07, 0.07, 0.08, 0.88)
NODE: Colour = (0.25, 0.25, 0.27, 1)
EDGE: Colour = (0.55, 0.55, 0.58, 1)
DIM: Colour = (0.62, 0.62, 0.64, 1)
MAIN: Colour = (0.2, 0.62, 0.3, 1)
URGENT: Colour = (0.85, 0.4, 0.1, 1)
HIT: Colour = (1, 0.9, 0.2, 1)
EXIT = ""
EVENT_SECONDS = 0.25  # for which the caption names a pose marker that was passed

_Point = tuple[float, float]


@dataclass
class _Picture:
    """A display list of boxes, lines and text. Its origin is the top left corner, and y goes down."""

    boxes: list[tuple[_Point, _Point, Colour]] = field(default_factory=list)
    strokes: list[tuple[_Point, _Point, Colour]] = field(default_factory=list)
    words: list[tuple[str, _Point, Colour, float]] = field(default_factory=list)
    rows: dict[str, float] = field(default_factory=dict)  # the middle of each state
    width: float = NODES + NODE_WIDTH + PAD
    height: float = PAD

    def next_row(self) -> float:
        """Add a row, and return the y of its middle."""
        self.height += ROW
        return self.height - ROW / 2

    def line(self, colour: Colour, *points: _Point) -> None:
        self.strokes += [(points[index], point, colour) for index, point in enumerate(points[1:])]

    def arrow(self, colour: Colour, *points: _Point) -> None:
        (x, y), back = points[-1], 5 * np.sign(points[-2][0] - points[-1][0])
        self.line(colour, *points)
        self.line(colour, (x + back, y - 3), (x, y), (x + back, y + 3))


def draw(context: Context, unit_type: UnitTypeProperties, status: AnimatorStatus | None) -> None:
    picture, states, wired = _Picture(), states_of(unit_type), wired_clips(unit_type)
    transitions = machines_of(unit_type).all_transitions(states)
    unused = OPTIONAL_STATES.keys() - wired.keys()
    for machine in reversed(MACHINES):
        names = [name for name, state in states.items() if state.machine == machine and name not in unused]
        own = [
            t for t in transitions if (t.target or t.source) in names and not {t.source, t.target} & unused
        ]
        title = MACHINES[machine] if machine == "main" else f"Urgent: {MACHINES[machine]}"
        if status and status.active[-1] not in names and set(names) & set(status.active):
            title += f", covered by {label_of(status.active[-1])}"
        picture.words.append((title, (PAD, picture.next_row()), primitives.WHITE, 0))
        _machine(picture, names, own, set(wired), status, MAIN if machine == "main" else URGENT)
    for name in status.weights.keys() & wired.keys() if status else ():
        if has_a_hit(states[name]):
            x, y = (
                NODES + NODE_WIDTH * hit_share(unit_type.wiring[name]),
                picture.rows[name] + NODE_HEIGHT / 2,
            )
            picture.boxes.append(((x - 1.5, y - 4), (x + 1.5, y + 3), HIT))
    picture.words.append(("Arrows on the left: from any state", (PAD, picture.next_row() + 4), DIM, 0))
    picture.words.append(
        (caption(status), (PAD, picture.next_row() + 2), primitives.WHITE if status else DIM, 0)
    )
    picture.height += PAD
    display_lists.draw_once(partial(_paint, context, picture))


def caption(status: AnimatorStatus | None) -> str:
    """Say in a few words what the machines are doing."""
    if not status:
        return "Audition, or select a unit in play"
    events = [name for name, ago in status.markers if ago < EVENT_SECONDS]
    return "   ".join([_showing(status), *events[:1]])


def _showing(status: AnimatorStatus) -> str:
    if status.fade:
        return f"Fading {label_of(status.fade[0])} > {label_of(status.fade[1])}  {status.fade[2]:.0%}"
    return f"Showing {label_of(status.active[-1])}"


def _machine(
    picture: _Picture,
    names: list[str],
    transitions: list[Transition],
    wired: set[str],
    status: AnimatorStatus | None,
    colour: Colour,
) -> None:
    top, lit = picture.height - 3, status.led_in if status else ()
    if any(not transition.target for transition in transitions):
        names = [*names, EXIT]
    rows = {name: picture.next_row() for name in names}
    picture.rows |= rows
    for name, y in rows.items():
        _node(picture, name, y, name in wired, status, colour)
        if entries := [t for t in transitions if t.source is None and t.target == name]:
            taken = [t for t in entries if t in lit]
            text = describe_conditions((taken or entries)[0]) + (" or ..." if len(entries) > 1 else "")
            tint = primitives.paler(colour) if taken else EDGE
            picture.arrow(tint, (RAIL, top), (RAIL, y + 6), (NODES - 1, y + 6))
            picture.words.append((_shorten(text, 22), (RAIL + 5, y - 2), tint if taken else DIM, 0))
    for lane, transition in enumerate((t for t in transitions if t.source), 1):
        edge, out = NODES + NODE_WIDTH + 1, NODES + NODE_WIDTH + 4 + LANE * lane
        start, end = rows[transition.source or EXIT] + 4, rows[transition.target or EXIT] - 3
        tint = primitives.paler(colour) if transition in lit else EDGE
        picture.arrow(tint, (edge, start), (out, start), (out, end), (edge, end))
        picture.width = max(picture.width, out + PAD)
    picture.strokes.sort(key=lambda stroke: stroke[2] != EDGE)  # what is lit goes on top


def _node(
    picture: _Picture, name: str, y: float, wired: bool, status: AnimatorStatus | None, colour: Colour
) -> None:
    left, right, top, bottom = NODES, NODES + NODE_WIDTH, y - NODE_HEIGHT / 2, y + NODE_HEIGHT / 2
    picture.boxes.append(((left, top), (right, bottom), NODE if wired else primitives.faded(NODE, 0.4)))
    if status and (weight := status.weights.get(name)):
        picture.boxes.append(((left, top), (left + NODE_WIDTH * weight, bottom), colour))
        picture.boxes.append(
            ((left, bottom - 2), (left + NODE_WIDTH * status.progress[name], bottom), primitives.WHITE)
        )
    is_active = bool(status and name in status.active)
    if is_active:
        picture.line(
            primitives.paler(colour), (left, top), (right, top), (right, bottom), (left, bottom), (left, top)
        )
    tint = primitives.WHITE if wired or is_active else DIM
    picture.words.append((_shorten(label_of(name or "exit"), 14), ((left + right) / 2, y), tint, 0.5))


def _shorten(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def _paint(context: Context, picture: _Picture) -> None:
    """Draw the picture at the left of the viewport, smaller if it would not fit."""
    region, scale = context.region, context.preferences.system.ui_scale
    tools = next((other.width for other in context.area.regions if other.type == "TOOLS"), 0)
    room = region.height - (HEADROOM + FOOTROOM) * scale
    zoom = max(min(scale, room / picture.height), 0.5 * scale)
    corner = np.array([tools + PAD * scale, FOOTROOM * scale + min(picture.height * zoom, max(room, 0))])

    def placed(points: ArrayLike) -> np.ndarray:
        return corner + np.array(points) * (zoom, -zoom)

    starts, ends, colours = zip(((0, 0), (picture.width, picture.height), BACK), *picture.boxes, strict=True)
    primitives.rectangles(np.hstack([placed(starts), placed(ends)]), colours)
    if picture.strokes:
        flat = placed([stroke[:2] for stroke in picture.strokes])
        segments = np.concatenate([flat, np.zeros((len(flat), 2, 1))], axis=2)
        primitives.lines(segments, [stroke[2] for stroke in picture.strokes], 1.3 * zoom)
    for text, point, colour, align in picture.words:
        x, y = placed(point)
        primitives.text(text, x, y - 0.36 * TEXT_SIZE * zoom, TEXT_SIZE * zoom, colour, align)
