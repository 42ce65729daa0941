"""The property groups of a unit type's animation: states, their actions and props, and transitions."""

from contextlib import suppress
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Context

from ...bridge.blender.hierarchy import is_authored
from ...bridge.graph.sync import follow_list, sync_if_shown
from ...bridge.protocols import UnitTypeProperties, WireProperties
from ...bridge.storage.wiring import USUAL_HIT, rename_state, state_names
from ...core.base.known_names import label_of
from ...core.base.problem import Problem
from ...core.scenario.animation.conditions import BIT, CONDITIONS
from ...core.scenario.animation.states import MACHINES, USUAL_STATES, Transition
from .common.live_property import note_edit, numbered, seconds, setting

_ABOUT_MACHINES = {
    "main": "Shows unless an urgent state covers it",
    "skills": "Urgent: covers Main",
    "status": "Urgent: covers Main and the Action Skills",
}
MACHINE_ITEMS = [
    (key.upper(), name, _ABOUT_MACHINES[key], n) for n, (key, name) in enumerate(MACHINES.items())
]
_CONDITION_ITEMS = [(name.upper(), label_of(name), about, BIT[name]) for name, about in CONDITIONS.items()]


def _remember_action(clip: Any, context: Context) -> None:
    clip.action_name = clip.action.name if clip.action else ""
    if getattr(clip, "doubt", ""):
        clip.doubt = ""
    note_edit(clip, context)


def _update_graph(entry: Any, context: Context) -> None:
    sync_if_shown(entry.id_data)
    note_edit(entry, context)


def _choose_node(unit_type: UnitTypeProperties, _context: Context) -> None:
    follow_list(unit_type)


def _rename(wire: WireProperties, name: str) -> None:
    with suppress(Problem):  # as in Blender's own lists, a name that will not do leaves the old one
        if wire.name not in USUAL_STATES:
            rename_state(wire.id_data, wire.name, name)


def _state(name: str, description: str) -> Any:
    def search(owner: Any, _context: Context, _text: str) -> list[str]:
        return state_names(owner.id_data)

    return setting(
        StringProperty, name, description, search=search, search_options=set(), update=_update_graph
    )


def _choice(name: str, description: str, *items: tuple[str, str, str]) -> Any:
    return setting(EnumProperty, name, description, items=numbered(*items))


def _conditions(name: str, description: str) -> Any:
    return setting(EnumProperty, name, description, items=_CONDITION_ITEMS, options={"ENUM_FLAG"})


def _joints(_unit_type: UnitTypeProperties, context: Context, _text: str) -> list[str]:
    users = [obj for obj in context.scene.objects if obj.is_property_set("rts")]
    top = next((obj for obj in users if obj.rts.unit_type == _unit_type), None)
    objects = [top, *top.children_recursive] if top else []
    return [bone.name for obj in objects if obj.pose for bone in obj.pose.bones] or [o.name for o in objects]


class _ClipFields:
    action: setting(
        PointerProperty,
        "Action",
        "What the rig plays in this state",
        type=bpy.types.Action,
        update=_remember_action,
    )
    action_name: StringProperty(description="Kept to name the action if it is deleted")
    weight: setting(
        FloatProperty,
        "Weight",
        "How often this action is drawn, against the state's others",
        default=1,
        min=0.01,
        max=1000,
        soft_max=10,
        precision=1,
    )


class RTSVariant(_ClipFields, bpy.types.PropertyGroup):
    """Another action that a state may play"""


class RTSProp(bpy.types.PropertyGroup):
    """A part of the unit, such as a tool, that shows only in certain states"""

    obj: setting(
        PointerProperty,
        "Prop",
        "A part of the unit that shows only in the states that list it",
        type=bpy.types.Object,
        poll=lambda _prop, obj: is_authored(obj),
    )


class RTSWire(_ClipFields, bpy.types.PropertyGroup):
    """An animation state and the action wired to it. Its name is the state's"""

    title: setting(
        StringProperty,
        "Name",
        "What jobs, skills and transitions call this state",
        get=lambda wire: wire.name,
        set=_rename,
        update=_update_graph,
        override=set(),
    )
    variants: CollectionProperty(type=RTSVariant)
    props: CollectionProperty(type=RTSProp)
    machine: setting(
        EnumProperty,
        "Machine",
        "The machine that the state is part of",
        items=MACHINE_ITEMS,
        update=_update_graph,
    )
    playback: _choice(
        "Playback",
        "How the action advances",
        ("USUAL", "Usual", "As suits this state"),
        ("ONCE", "Once", "Plays from its start, and holds its last frame"),
        ("STROKE", "Stroke", "Repeats in step with the work or the blows that it shows"),
        ("GAIT", "Gait", "Advances with the distance walked"),
        ("LOOP", "Loop", "Repeats, with each unit at a phase of its own"),
    )
    body: _choice(
        "Mask",
        "What the action moves while the unit walks",
        ("AUTO", "Automatic", "The upper body for Shoot, and for a Carry whose legs stand still"),
        ("WHOLE", "Whole Body", "The action moves the legs too"),
        ("UPPER", "Upper Body", "The legs go on walking or running under it"),
        ("ADDITIVE", "Additive", "For an urgent state: its motion is added to whatever the unit is doing"),
    )
    root_motion: _choice(
        "Root Motion",
        "What becomes of the action's own travel. The action itself is never changed",
        ("AUTO", "Automatic", "Taken out of gaits and turns, and kept elsewhere"),
        ("REMOVE", "Remove", "The action ends where it began"),
        ("KEEP", "Keep", "The action plays as it is"),
    )
    fallback: _state("Fallback", "The state whose action shows while this one has none")
    hit: setting(
        FloatProperty,
        "Hit Time",
        "Where in the action the damage or the resource lands, unless it has a pose marker named hit",
        default=USUAL_HIT,
        min=0,
        max=1,
        subtype="FACTOR",
    )
    rate: setting(
        FloatProperty, "Rate", "How fast the action plays, and so the work goes", default=1, min=0.05, max=20
    )
    stride_speed: setting(
        FloatProperty,
        "Stride Speed",
        "The ground speed at which the action's feet stay planted. At 0 it is measured",
        min=0,
        max=1e5,
        unit="VELOCITY",
    )
    doubt: StringProperty(description="Why Auto Wire was unsure of the action that it chose")
    others: StringProperty(description="The other actions that Auto Wire thought of, one to a line")


class RTSTransition(bpy.types.PropertyGroup):
    """A transition between two animation states, with its conditions and its cross-fade"""

    source: _state("From", "The state that it leaves. If empty, any state of its machine")
    target: _state("To", "The state that it leads to. If empty, it ends the urgent state")
    when: _conditions("When", "All of these have to be true")
    unless: _conditions("Unless", "None of these may be true")
    priority: setting(
        IntProperty,
        "Priority",
        "Of the transitions that apply, the highest wins",
        min=0,
        max=10**6,
        soft_max=100,
    )
    fade: setting(
        FloatProperty,
        "Fade",
        "How long the cross-fade takes",
        default=Transition.fade,
        min=0,
        max=60,
        soft_max=2,
        unit="TIME_ABSOLUTE",
    )
    use_exit_time: setting(BoolProperty, "Exit Time", "Wait for the current action to play")
    exit_time: setting(
        FloatProperty,
        "Exit Time",
        "How many of its lengths it has to play",
        default=1,
        min=0,
        max=1000,
        soft_max=5,
    )
    interruptible: setting(
        BoolProperty,
        "Interruptible",
        "Another transition of this machine may cut into the fade. An urgent state always covers Main",
        default=True,
    )


class AnimationSettings:
    """The mix-in that gives the unit type its animation properties."""

    forward: setting(
        EnumProperty,
        "Forward",
        "The way that the model faces when it is not turned",
        items=[
            (axis, axis, f"It faces {axis}", number) for number, axis in enumerate(("-Y", "Y", "X", "-X"))
        ],
    )
    upper_body: setting(
        StringProperty,
        "Upper Body",
        "The bone at which the upper body begins. If empty, it is all that has no say in where the feet are",
        search=_joints,
    )
    blend_gaits: setting(
        BoolProperty,
        "Blend Walk and Run",
        "Between the speeds of the two actions, show a mix of them. If off, show the nearer",
        default=True,
    )
    foot_ik: setting(
        BoolProperty,
        "Foot IK",
        "Put the feet on the ground, and keep planted ones still. If off, the actions show as they are",
        default=True,
    )
    use_stagger: setting(
        BoolProperty, "Stagger", "Set how long a hit stops the unit. If off, for the length of its Hit action"
    )
    stagger: seconds("Stagger", "How long a hit stops the unit. At 0 it interrupts nothing", 0.35)
    posed_size: FloatVectorProperty(description="Height, radius and soles' level, if the rest pose misleads")
    wiring: CollectionProperty(type=RTSWire)
    wire_index: IntProperty(
        name="State", description="The state whose settings show below", update=_choose_node
    )
    transitions: CollectionProperty(type=RTSTransition)
    transition_index: IntProperty(name="Transition", description="The transition whose settings show below")
    has_transitions: BoolProperty(description="Until the list has been filled, the usual transitions apply")
    graph_places: StringProperty(description="Where its nodes were when the add-on was turned off, as JSON")
    graph_checksum: StringProperty(
        description="Of the lists from which its nodes were written, if it has any"
    )


CLASSES = (RTSVariant, RTSProp, RTSWire, RTSTransition)
