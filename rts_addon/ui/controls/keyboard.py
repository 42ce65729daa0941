"""Turns key events during play into the actions that they are bound to."""

from bpy.types import Context, Event

from ...bridge.protocols import PlaybackProperties
from ..common.redraw import redraw_viewports
from ..common.viewport import Viewport, viewport_under
from ..hands_free import command_line
from ..hands_free.input_methods import INPUT_METHODS
from ..play import building_buttons, buttons, camera, control_groups, game_speed, key_bindings, session
from ..play.base_session import AuditionSession, Session
from ..play.game_session import SELECT, GameSession

_KEEP_PANNING = ("WHEELUPMOUSE", "WHEELDOWNMOUSE", "LEFT_SHIFT", "RIGHT_SHIFT")  # these start no tool
_REPEATING = ("step", "step_back", "faster", "slower")
_GAME_ACTIONS = (*key_bindings.ACTIONS["Hands-free"], *key_bindings.GROUPS, "follow", "formation")


def handle_in_game(running: GameSession, context: Context, event: Event) -> bool:
    """Returns True if the event was the game's, and so is not for Blender."""
    if event.value == "RELEASE":
        return running.camera.held.pop(event.type, None) is not None
    if event.value != "PRESS":
        return False
    key = key_bindings.pressed_key(context, event)
    action, viewport = key_bindings.action_of(key), viewport_under(context, (event.mouse_x, event.mouse_y))
    if key not in _KEEP_PANNING and action not in key_bindings.ACTIONS["RTS Camera"]:
        running.camera.held.clear()  # this may start one of Blender's tools, which would keep the release
    if event.type == "ESC" and running.armed != SELECT:
        running.arm(SELECT)
        return True
    if _handle_stop(action, viewport, event):
        return True
    if not viewport or event.alt or (key_bindings.holds_ctrl(event) and action not in key_bindings.GROUPS):
        return False
    running.play_in(viewport)
    taken = (
        _handle_time(running, action, event)
        or _handle_action(running, context.window_manager.rts, action, event)
        or _handle_button(running, action, key, event)
    )
    if taken:
        redraw_viewports()
    return taken


def handle_in_audition(running: AuditionSession, context: Context, event: Event) -> bool:
    """Returns True if the event was the audition's, and so is not for Blender."""
    if event.value != "PRESS":
        return False
    action = key_bindings.action_of(key_bindings.pressed_key(context, event))
    viewport = viewport_under(context, (event.mouse_x, event.mouse_y))
    if _handle_stop(action, viewport, event):
        return True
    if not viewport or event.alt or key_bindings.holds_ctrl(event):
        return False
    if taken := _handle_time(running, action, event):
        redraw_viewports()
    return taken or action == "halt"  # Blender's H would hide the selection


def _handle_stop(action: str | None, viewport: Viewport | None, event: Event) -> bool:
    if action != "stop" or not (viewport or event.type == "ESC"):
        return False
    if not event.is_repeat:  # or an Esc that cancels, held a little long, would end the play too
        session.stop_as_undo_step()
    return True


def _handle_time(running: Session, action: str | None, event: Event) -> bool:
    if action in _REPEATING:
        game_speed.change(running, action)
    elif action == "pause" and not event.is_repeat:
        game_speed.toggle_pause(running)
    return action in key_bindings.ACTIONS["Time"]


def _handle_action(
    running: GameSession, playback: PlaybackProperties, action: str | None, event: Event
) -> bool:
    """Handle the actions that need no button on the bar."""
    if action in key_bindings.ACTIONS["RTS Camera"] and not camera.SECTION.values().use:
        return False
    if action in camera.PANS or action in camera.ZOOMS:
        running.camera.held[event.type] = str(action)
        return True
    if action == "turn" and building_buttons.armed_type(running):
        building_buttons.turn(running, backwards=event.shift)
        return True
    if action not in _GAME_ACTIONS:
        return False
    if event.is_repeat:
        return True
    if action in key_bindings.GROUPS and (key_bindings.holds_ctrl(event) or event.shift):
        control_groups.assign(running, key_bindings.GROUPS[action], add=event.shift)
    elif action in key_bindings.GROUPS:
        control_groups.recall(running, key_bindings.GROUPS[action])
    elif action == "follow":
        playback.follow = not playback.follow
    elif action == "formation":
        buttons.next_formation(running)
    elif action == "type":
        command_line.begin(running)
    else:
        next(method for method in INPUT_METHODS if method.action == action).toggle(running)
    return True


def _handle_button(running: GameSession, action: str | None, key: str, event: Event) -> bool:
    """Press the bar's button that has this key.

    While units are selected, the keys of other units' buttons are swallowed too, or they would rotate or hide
    the scenery.
    """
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
