"""The key bindings during play, and their section of the preferences, where each can be changed."""

from collections.abc import Iterator, Mapping, Set
from typing import Any

import bpy
from bpy.props import EnumProperty
from bpy.types import Context, UILayout

from ...core.base.known_names import label_of
from ...core.scenario.presets import shipped
from ...core.scenario.rules.abilities import Ability
from ..common.edition import HAS_VOICE
from ..common.operator import ReportingOperator
from ..common.preferences import Section
from ..common.unsaved_preferences import note_change

NONE = "NONE"
SPARE = "WDZXYMTERCBV"  # for abilities that have no key, or one that is taken
_DIGITS = ("ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE", "ZERO")
GROUPS = {f"group_{number}": number for number in range(1, len(_DIGITS) + 1)}
_ABILITIES = {
    f"ability_{name}": (label_of(name, a), a.hotkey.upper()) for name, a in shipped("abilities").items()
}
# By heading and action: its label and its default key. The actions' names are stored in the preferences.
ACTIONS: dict[str, dict[str, tuple[str, str]]] = {
    "Orders": {
        "select": ("Select", "Q"),
        "attack_move": ("Attack-move", "A"),
        "patrol": ("Patrol", "P"),
        "halt": ("Halt", "H"),
        "resume": ("Resume Route", "U"),
        "stance": ("Next Stance", "S"),
        "formation": ("Next Formation", "F"),
        "turn": ("Turn a Building", "TAB"),
    },
    "Abilities": _ABILITIES,
    "Time": {
        "pause": ("Pause", "SPACE"),
        "step": ("Step", "RIGHT_ARROW"),
        "step_back": ("Step Back", "LEFT_ARROW"),
        "faster": ("Faster", "UP_ARROW"),
        "slower": ("Slower", "DOWN_ARROW"),
        "stop": ("Stop", "ESC"),
    },
    "RTS Camera": {
        "pan_up": ("Pan Up", "I"),
        "pan_left": ("Pan Left", "J"),
        "pan_down": ("Pan Down", "K"),
        "pan_right": ("Pan Right", "L"),
        "zoom_in": ("Zoom In", "EQUAL"),
        "zoom_out": ("Zoom Out", "MINUS"),
        "follow": ("Follow", "O"),
    },
    "Control Groups": {action: (f"Group {number}", _DIGITS[number - 1]) for action, number in GROUPS.items()},
    "Hands-free": {"type": ("Type an Order", "RET")} | ({"listen": ("Listen", "")} if HAS_VOICE else {}),
}
_ALL = {action: entry for actions in ACTIONS.values() for action, entry in actions.items()}
_OWN = [action for action in _ALL if action not in _ABILITIES]
_EVENTS: Any = bpy.types.Event.bl_rna.properties["type"].enum_items
_NOT_KEYS = ("LEFTMOUSE", "RIGHTMOUSE")  # what a click beside a waiting key field enters
# What Emulate Numpad turns the main keys into, and the keys that were really pressed.
_EMULATED = {
    **{f"NUMPAD_{number % 10}": digit for number, digit in enumerate(_DIGITS, 1)},
    "NUMPAD_PLUS": "EQUAL",
    "NUMPAD_MINUS": "MINUS",
    "NUMPAD_SLASH": "BACK_SLASH",
}


def pressed_key(context: bpy.types.Context, event: bpy.types.Event) -> str:
    """The key that an event stands for, as the bindings name it.

    A key that is bound stands for itself. Otherwise this undoes Emulate Numpad, and maps the zoom keys of
    other layouts to the US ones. German has a + key and no = key. French has its - on the 6, which Blender
    reports as SIX, so the ) beside its = stands in; that key's type differs by platform, and X11 gives none.
    """
    if any(key_of(action) == event.type for action in _ALL):
        return event.type
    if event.type == "PLUS":
        return "EQUAL"
    if event.unicode == ")" and not event.shift:
        return "MINUS"
    preferences = context.preferences
    return _EMULATED.get(event.type, event.type) if preferences.inputs.use_emulate_numpad else event.type


def holds_ctrl(event: bpy.types.Event) -> bool:
    """Whether Ctrl is down, or Cmd, which Blender's own keymap on macOS takes for the same."""
    return event.ctrl or event.oskey


def key_of(action: str) -> str:
    """Return the event type that an action is bound to, or NONE."""
    key = getattr(SECTION.values(), action)
    return NONE if key in _NOT_KEYS else key or NONE


def action_of(key: str) -> str | None:
    return next((action for action in _OWN if key != NONE and key_of(action) == key), None)


def ability_keys(abilities: Mapping[str, Ability]) -> dict[str, str]:
    """A key for each of these that stand on the bar together. None takes a key that does something else."""
    if not abilities:
        return {}
    taken = {NONE, *map(key_of, _OWN)}
    found: dict[str, str] = {}
    for name, ability in abilities.items():
        if (key := wanted_key(name, ability)) not in taken:
            taken.add(found.setdefault(name, key))
    spare = spare_keys(taken)
    return {name: found.get(name) or next(spare, NONE) for name in abilities}


def spare_keys(taken: Set[str] = frozenset()) -> Iterator[str]:
    """Yield the keys that no action is bound to, and that are not among these."""
    bound = {*taken, *map(key_of, _OWN)}
    return (key for key in SPARE if key not in bound)


def wanted_key(name: str, ability: Ability) -> str:
    """Return an ability's key: the user's own choice, or else the scene's."""
    action = f"ability_{name}"
    if action in _ABILITIES and key_of(action) != (_ABILITIES[action][1] or NONE):
        return key_of(action)
    return ability.hotkey.upper() or NONE


def key_name(key: str) -> str:
    """Return the name that is printed on the key."""
    return "" if key == NONE else _EVENTS[key].description or _EVENTS[key].name


class RTS_OT_reset_keys(ReportingOperator):
    """Give every action its default key"""

    bl_idname = "rts.reset_keys"
    bl_label = "Restore Default Keys"
    bl_options = {"INTERNAL"}

    def run(self, context: Context) -> None:
        for action in _ALL:
            SECTION.values().property_unset(action)
        note_change(None, context)


def _key_property(label: str, default: str) -> Any:
    """A key field stores Blender's own number for the key."""
    items = [(event.identifier, event.name or event.identifier, "", event.value) for event in _EVENTS]
    description = "Click, and then press the key"
    return EnumProperty(
        name=label, description=description, items=items, default=default or NONE, update=note_change
    )


def _draw(layout: UILayout, settings: Any) -> None:
    flow = layout.grid_flow(row_major=True, columns=2, even_columns=True)
    for heading, actions in ACTIONS.items():
        column = flow.column(align=True)
        column.label(text=heading)
        for action in actions:
            row, owner = column.row(align=True), action_of(key_of(action))
            row.alert = owner not in (None, action)
            row.prop(settings, action, event=True)
            if row.alert:
                column.label(text=f"{_ALL[str(owner)][0]} has that key, and wins", icon="ERROR")
        if actions is _ABILITIES:
            column.label(text="Your own have their key in the Abilities panel")
        column.separator()
    layout.operator(RTS_OT_reset_keys.bl_idname, icon="LOOP_BACK")


_FIELDS = {action: _key_property(*entry) for action, entry in _ALL.items()}
SECTION = Section(
    "bindings", "Keys", type("RTSKeys", (bpy.types.PropertyGroup,), {"__annotations__": _FIELDS}), _draw
)
CLASSES = (RTS_OT_reset_keys,)
