"""Turns the keys' events into what they are bound to."""

from bpy.types import Context, Event

from ...bridge.protocols import PlaybackProperties
from ..common.redraw import redraw_viewports
from ..common.viewport import viewport_under
from ..hands_free import command_line, voice
from ..play import buttons, camera, control_groups, game_speed, key_bindings, session
from ..play.session import SELECT, Session

_BRIEF = ("WHEELUPMOUSE", "WHEELDOWNMOUSE", "LEFT_SHIFT", "RIGHT_SHIFT")
_REPEATING = ("step", "step_back", "faster", "slower")


def handle(running: Session, context: Context, event: Event) -> bool:
    """True if the event was the game's, and so is not for Blender."""
    if event.value == "RELEASE":
        return running.camera.held.pop(event.type, None) is not None
    if event.value != "PRESS":
        return False
    key = key_bindings.pressed_key(context, event)
    action, viewport = key_bindings.action_of(key), viewport_under(context, (event.mouse_x, event.mouse_y))
    if key not in _BRIEF and action not in key_bindings.ACTIONS["RTS Camera"]:
        running.camera.held.clear()  # this may start one of Blender's tools, which would keep the release
    if event.type == "ESC" and running.armed != SELECT:
        running.arm(SELECT)
        return True
    if action == "stop" and (viewport or event.type == "ESC"):
        if not event.is_repeat:  # or an Esc that cancels, held a little long, would end the play too
            session.stop_as_undo_step()
        return True
    if not viewport or event.alt or (key_bindings.holds_ctrl(event) and action not in key_bindings.GROUPS):
        return False
    running.play_in(viewport)
    taken = _act(running, context.window_manager.rts, action, event) or _press(running, action, key, event)
    if taken:
        redraw_viewports()
    return taken


def _act(running: Session, playback: PlaybackProperties, action: str | None, event: Event) -> bool:
    """Those that need no button."""
    if action in key_bindings.ACTIONS["RTS Camera"] and not camera.SECTION.values().use:
        return False
    if action in camera.PANS or action in camera.ZOOMS:
        running.camera.held[event.type] = str(action)
    elif action not in (
        *key_bindings.ACTIONS["Time"],
        *key_bindings.ACTIONS["Hands-free"],
        *key_bindings.GROUPS,
        "follow",
        "formation",
    ):
        return False
    elif event.is_repeat and action not in _REPEATING:
        pass
    elif action in key_bindings.GROUPS and (key_bindings.holds_ctrl(event) or event.shift):
        control_groups.assign(running, key_bindings.GROUPS[action], add=event.shift)
    elif action in key_bindings.GROUPS:
        control_groups.recall(running, key_bindings.GROUPS[action])
    elif action == "follow":
        playback.follow ^= True
    elif action == "formation":
        buttons.next_formation(running)
    elif action == "type":
        command_line.begin(running)
    elif action == "listen":
        voice.toggle(running)
    elif action == "pause":
        game_speed.toggle_pause(running)
    elif action in _REPEATING:
        game_speed.change(running, action)
    return True


def _press(running: Session, action: str | None, key: str, event: Event) -> bool:
    """While units are selected, a key that is meant for other units must not rotate or hide the scenery."""
    if button := next((button for button in buttons.current(running) if button.key == key), None):
        if not event.is_repeat:
            buttons.press(running, button.identifier)
        return True
    world = running.preview.world
    names = {name for unit_type in world.units.types for name in unit_type.abilities}
    for_others = any(key_bindings.wanted_key(name, world.rules.abilities[name]) == key for name in names)
    return action == "halt" or (
        bool(running.preview.selected.any()) and (for_others or action in key_bindings.ACTIONS["Orders"])
    )
